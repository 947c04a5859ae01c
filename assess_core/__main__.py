"""python -m assess_core"""

from assess_core.cli import main

if __name__ == "__main__":
    main()
