"""The three lists of dependencies say the same: pyproject.toml, the pins, and conda's."""

import tomllib

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from alcembed.installation import workflow_root

PROJECT = tomllib.loads((workflow_root() / "pyproject.toml").read_text("utf-8"))["project"]
CONDA_NAMES = {"matplotlib": "matplotlib-base", "pyicu-wheels": "pyicu"}


def test_every_dependency_is_pinned_within_its_range_and_without_an_address():
    lines = (workflow_root() / "envs/constraints.txt").read_text().splitlines()
    assert not [line for line in lines if "://" in line]
    pins = dict(line.partition(" ;")[0].split("==") for line in lines)
    for group in [PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()]:
        for wanted in map(Requirement, group):
            if wanted.name != "alcembed":
                assert pins[canonicalize_name(wanted.name)] in wanted.specifier


def test_the_conda_environment_has_every_base_dependency():
    *conda, pip = yaml.safe_load((workflow_root() / "envs/alcembed.yaml").read_text())[
        "dependencies"
    ]
    for wanted in map(Requirement, PROJECT["dependencies"]):
        name = CONDA_NAMES.get(wanted.name, wanted.name)
        assert f"{name}{wanted.specifier}" in conda + pip["pip"]
