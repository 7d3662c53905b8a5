import sys

from vot_trackers.cli import main

sys.exit(main())
