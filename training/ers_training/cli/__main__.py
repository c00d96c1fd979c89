import sys

from ers_training.cli import main

sys.exit(main())
