"""Installed outside the checkout, from a wheel or a git URL, the package does as the README says.

The new environments borrow their dependencies from this one, to spare a download of torch.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def run(*command, cwd):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PYTHON"))
    }
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def copy_checkout(target):
    """Copy what a commit of the working tree would hold."""
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target / name)


def wheel(source):
    """Built through the source archive, which therefore has to be complete too."""
    run(sys.executable, "-m", "build", "--no-isolation", cwd=source)
    return next(source.glob("dist/*.whl"))


def git_url(source):
    settings = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Snapshot"]):
        run("git", *settings, *command, cwd=source)
    return f"git+{source.as_uri()}"


def install(requirement, folder):
    """Make an environment that holds `requirement`, and return its folder of commands."""
    venv.create(folder, symlinks=True)
    # Python does not read the .pth files in a folder added this way, so the checkout stays unseen.
    packages = next(folder.glob("lib/python*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(folder / "bin/python", "-m", "pip", "install", *options, requirement, cwd=folder)
    return folder / "bin"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_readme_example_and_command_run_once_installed(package, tmp_path):
    source, home = tmp_path / "source", tmp_path / "home"
    copy_checkout(source)
    commands = install(package(source), tmp_path / "environment")
    shutil.rmtree(source)
    home.mkdir()

    where = run(commands / "python", "-c", "import ngram_nb; print(ngram_nb.__file__)", cwd=home)
    assert Path(where.strip()).is_relative_to(commands.parent)

    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    example = "".join(re.findall(r"(?ms)^```python\n(.*?)^```", readme))
    assert "ngram_nb" in example
    run(commands / "python", "-c", example, cwd=home)

    names = run(commands / "ngram-nb", "generate", "--count", "3", "--seed", "0", cwd=home)
    assert len(names.splitlines()) == 3


def names(requirements):
    return {canonicalize_name(Requirement(requirement).name) for requirement in requirements}


def test_everything_the_package_imports_is_declared():
    graph = grimp.build_graph(
        "ngram_nb",
        include_external_packages=True,
        exclude_type_checking_imports=True,
        cache_dir=None,
    )
    imported = {module.split(".")[0] for module in graph.modules}
    declared = names(PROJECT["dependencies"] + PROJECT["optional-dependencies"]["neural"])
    declared |= {"llvmlite"}  # numba pins the one that it needs
    providers = packages_distributions()
    outside = imported - sys.stdlib_module_names - {"ngram_nb"}
    assert {module for module in outside if not names(providers[module]) & declared} == set()


def test_lock_satisfies_every_requirement():
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    pins = (line.split("==") for line in lines if not line.startswith("#"))
    locked = {canonicalize_name(name): version for name, version in pins}
    for group in [PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()]:
        for requirement in map(Requirement, group):
            if requirement.name != PROJECT["name"]:
                version = locked.get(canonicalize_name(requirement.name))
                assert version and version in requirement.specifier, f"{requirement}: make lock"
