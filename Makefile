# Every target works alone in a fresh clone. What it installs goes into .venv/ and .tools/.

PYTHON ?= python3
# The notebooks that `make refresh` runs: one file or a folder.
NB ?= nbs
# The folder that `make handouts` writes.
TO ?= _handouts

BIN := .venv/bin
COURSE := .venv/.course-installed
DEV := .venv/.dev-installed
QUARTO := $(if $(shell command -v quarto),,$(BIN)/quarto)
CONDA := $(shell command -v micromamba || command -v conda)
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock
# Notebooks run side by side, so torch gets one thread in each.
ONE_THREAD := OMP_NUM_THREADS=1
PYTEST := $(ONE_THREAD) $(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist worksteal

export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: course lab site handouts export refresh lint test test-again test-peers test-light geckodriver bench lock help
.NOTPARALLEL:
.DELETE_ON_ERROR:

course: export site ## Set everything up, export the package and render the site
	@echo; echo "Names invented by a 4-gram model (the first run compiles the engine):"
	@$(BIN)/python -c 'import ngram_nb as ng; \
	model = ng.fit(ng.load_corpus("names"), order=4, tokenizer="char"); \
	print(" ", ", ".join(model.generate(8, seed=0)))'
	@echo
	@echo "Read the course:   $(BIN)/python -m http.server -b localhost -d _docs"
	@echo "                   and open http://localhost:8000"
	@echo "Run the notebooks: make lab"

# JupyterLab shows stored interactive figures only in notebooks that are trusted.
lab: $(COURSE) ## Open the lessons in JupyterLab
	$(BIN)/jupyter trust --log-level=WARN $$(find nbs -name '*.ipynb' -not -path '*/.*') > /dev/null
	JUPYTER_PREFER_ENV_PATH=1 $(BIN)/jupyter lab --notebook-dir=nbs \
		--LabApp.default_url=/lab/tree/01_predicting.ipynb

site: $(COURSE) $(QUARTO) ## Render the site into _docs/ from the stored outputs
	rm -rf _proc
	$(BIN)/nbdev-docs

handouts: $(COURSE) ## Write the notebooks without solutions into _handouts/ (TO=folder)
	$(BIN)/python -m scripts.handouts "$(TO)"

export: $(COURSE) ## Write ngram_nb/ and README.md from the notebooks
	$(BIN)/nbdev-export
	$(BIN)/python -m scripts.readme

refresh: $(DEV) ## Run the notebooks and store their outputs (NB=path for one)
	$(BIN)/nbdev-export
	$(ONE_THREAD) $(BIN)/nbdev-test $(NB) --save
	$(BIN)/nbdev-clean
	$(BIN)/python -m scripts.fold
	$(BIN)/python -m scripts.readme

lint: $(DEV) ## Check style, types and import layers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint site ## Run every check, notebook and test
	$(PYTEST) -m "not again"

test-again: $(DEV) site ## Run the lessons again as pasted code, and the site in Firefox
	$(PYTEST) -m again

test-peers: $(DEV) ## Compare with other toolkits, which the tests fetch and build
	$(BIN)/pytest -q tests/peers/$(PEER)

test-light: | $(BIN)/python ## Test the library as it installs alone, without torch
	sh scripts/test_light.sh

geckodriver: $(BIN)/geckodriver ## Let `make test-again` drive Firefox

bench: $(DEV) ## Time ngram_nb against other toolkits
	$(BIN)/python -m benchmarks

lock: | $(BIN)/python ## Pin the newest versions that pyproject.toml allows
	$(BIN)/python -m scripts.lock

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-11s %s\n", $$1, $$2 }' Makefile

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15))' || \
		{ echo "Python 3.15 or later is needed. Name one: make PYTHON=python3.15"; exit 1; }
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

$(COURSE): requirements.lock pyproject.toml | $(BIN)/python
	$(INSTALL) --only-binary torch,numba,llvmlite,numpy --editable '.[course]'
	@touch $@

$(DEV): requirements.lock pyproject.toml | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	sh scripts/install_kenlm.sh
	$(INSTALL) --no-deps pyctcdecode==0.5.0 pygtrie==2.5.0 # it pins NumPy 1, and works beside 2
	@touch $@ $(COURSE)

$(BIN)/quarto: scripts/install_quarto.sh | $(BIN)/python
	sh scripts/install_quarto.sh

# Debian does not package Firefox's driver.
$(BIN)/geckodriver: | $(BIN)/python
	$(if $(CONDA),,$(error This needs micromamba or conda. Or put a geckodriver on PATH yourself))
	rm -rf .tools/geckodriver
	$(CONDA) create --yes --quiet --prefix $(CURDIR)/.tools/geckodriver --override-channels \
		--channel conda-forge geckodriver=0.37.1
	ln -sf ../../.tools/geckodriver/bin/geckodriver $@
