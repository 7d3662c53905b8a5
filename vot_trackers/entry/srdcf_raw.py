from vot_trackers.entry.loop import serve

if __name__ == "__main__":
    serve("SRDCF_RAW")
