PYTHON ?= python3
BIN := .venv/bin
NOTEBOOKS ?= $(wildcard notebooks/*.md)

.PHONY: lint-notebooks format-notebooks

# ruff reads notebooks only as .ipynb.
lint-notebooks:
	@scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && cp $(NOTEBOOKS) "$$scratch" && \
	$(BIN)/jupytext --quiet --to ipynb "$$scratch"/*.md && \
	$(BIN)/ruff check --config pyproject.toml --no-cache "$$scratch"/*.ipynb && \
	$(BIN)/ruff format --config pyproject.toml --no-cache --diff "$$scratch"/*.ipynb

format-notebooks:
	$(BIN)/jupytext --quiet --pipe-fmt ipynb $(NOTEBOOKS) \
		--pipe '$(BIN)/ruff check --quiet --select I --fix --stdin-filename chapter.ipynb' \
		--pipe '$(BIN)/ruff format --stdin-filename chapter.ipynb'
