import sys

from installers.build import Build, command

if __name__ == "__main__":
    command(lambda cache: Build(sys.platform, cache / sys.platform))()
