import sys

from biased_bandits.cli import main

sys.exit(main())
