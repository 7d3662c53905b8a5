"""Where each kind of data set keeps its frames and labels."""
