"""ipa-yolo setup"""

from ipa_yolo.cli.messages import say


def setup() -> None:
    """Install the fonts and programs that the other commands need."""
    from ipa_yolo.install import install, missing_packages
    from ipa_yolo.integrations.fiftyone import mongod

    packages, database = missing_packages(), mongod.is_missing()
    if database:
        say("Installing MongoDB from conda-forge, for FiftyOne.")
        say(f"Installed it in {mongod.install()}")
    if packages:
        say(f"Installing {' '.join(packages)}")
        install(packages)
        say(f"Installed {len(packages)} packages.")
    if not packages and not database:
        say("Nothing to install: all fonts, word lists, libraries and programs are there.")
