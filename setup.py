"""For `scrapyd-deploy`, which builds an egg. All else about the package is in pyproject.toml."""

from setuptools import setup
from setuptools.command.bdist_egg import bdist_egg


class ScrapydEgg(bdist_egg):
    """Adds what Scrapyd starts from, which a wheel has no use for."""

    def run(self) -> None:
        self.distribution.package_dir[""] = "egg"
        self.distribution.py_modules = ["crawlerproj_egg"]
        self.distribution.entry_points["scrapy"] = ["settings = crawlerproj_egg"]
        super().run()


setup(cmdclass={"bdist_egg": ScrapydEgg})
