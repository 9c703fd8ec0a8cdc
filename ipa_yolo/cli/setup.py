"""ipa-yolo setup"""

from ipa_yolo.cli.messages import say


def setup() -> None:
    """Install the fonts and programs that training needs."""
    from ipa_yolo.install import install, missing_packages

    if packages := missing_packages():
        say(f"Installing {' '.join(packages)}")
        install(packages)
        say(f"Installed {len(packages)} packages.")
    else:
        say("Nothing to install: all fonts, word lists and libraries are there.")
