import sys

from policy_check.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
