"""A page in the browser on which users watch footage, give and correct prompts, and export the tracks."""

from vot_trackers.review.choosing import choose_boxes

__all__ = ["choose_boxes"]
