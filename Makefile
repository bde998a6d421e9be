# Every target installs what it needs into .venv and .dev, from the lock files in requirements/.
PYTHON ?= python3

export PATH := $(CURDIR)/.venv/bin:$(PATH)
export UV_PYTHON_DOWNLOADS := never
export UV_LINK_MODE ?= copy
# Without cached bytecode, every task would compile Ansible and botocore anew.
unexport PYTHONDONTWRITEBYTECODE

BIN := .venv/bin
UV := .dev/uv/bin/uv
DEV := .venv/.installed
COMPILE := $(UV) pip compile --quiet --universal --no-header --no-annotate
TARBALL := build/stacksets-aws-$(shell sed -n 's/^version: //p' galaxy.yml).tar.gz

# The version matrix. Each name has a lock file, and the Python that it runs on.
CORES := core-2.16 core-2.19 core-newest
PYTHON_core-2.16 := 3.10
PYTHON_core-2.19 := 3.11
PYTHON_core-newest := 3.13
# The main job, the tutorial on an installed copy, and what leans on Ansible's internals or its templating.
MATRIX_TESTS ?= 'tests/integration/test_playbooks.py::test_target[main_job]' \
	'tests/integration/test_playbooks.py::test_target[whole_organization]' \
	'tests/integration/test_playbooks.py::test_target[accounts]' \
	'tests/integration/test_playbooks.py::test_target[waves]' \
	'tests/integration/test_playbooks.py::test_target[stack_output]' \
	tests/packaging/test_collection.py::test_the_tutorial_runs_on_an_installed_copy \
	tests/integration/test_pull_requests.py::test_plan_leaves_its_files_in_check_mode_and_after_every_kind_of_failure \
	tests/integration/test_pull_requests.py::test_a_failed_apply_ends_with_its_cause_which_stays_text \
	$(patsubst %,tests/integration/test_%.py,changed_values fleet_roles input inventory launch progress safe_defaults \
		secrets settings setup_errors stopping survey terminal)

.PHONY: help demo test integration lint gates sanity docs-lint importer docs-check packaging versions $(CORES) clients \
	opentofu bench model replay docs changelog changelog-lint picture build lock clean
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' Makefile

demo: $(DEV) ## Run a dry run, a real run, a rerun and a refused change against the sandbox
	@examples/run-demo

# A third worker keeps two cores busy while a playbook waits for an operation.
test: $(DEV) ## Run the unit tests and the integration playbooks
	$(BIN)/pytest -n 3 --dist worksteal

integration: $(DEV) ## Run the integration targets through ansible-test; TARGETS names some of them
	scripts/integration $(TARGETS)

lint: $(DEV) ## Run ruff, mypy and ansible-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy -p ansible_collections.stacksets.aws.plugins -p stacksets_sandbox -p benchmarks -p scripts
	$(BIN)/ansible-lint

gates: changelog-lint docs-check docs-lint importer sanity packaging ## Run Ansible's own gates, and install the packages as users do

changelog-lint: .dev/gates/.installed
	.dev/gates/bin/antsibull-changelog lint
	.dev/gates/bin/antsibull-changelog lint-changelog-yaml --strict changelogs/changelog.yaml

docs-check: $(DEV)
	$(BIN)/python -m scripts.reference --check

docs-lint: .dev/gates/.installed build
	PATH="$(CURDIR)/.dev/gates/bin:$$PATH" antsibull-docs lint-collection-docs --plugin-docs \
		--validate-collection-refs self --disallow-unknown-collection-refs build/unpacked

# galaxy-importer exits with 0 after warnings, which Galaxy would show to every visitor.
importer: .dev/gates/.installed build
	cd build && PATH="$(CURDIR)/.dev/gates/bin:$$PATH" python -m galaxy_importer.main $(notdir $(TARBALL)) \
		>importer.log 2>&1; status=$$?; cat importer.log; test $$status = 0 && ! grep -qE '^(WARNING|ERROR)' importer.log

# The newest core installs part of its pylint test from GitHub, and these targets use package registries only.
sanity: $(CORES:%=.dev/%/.installed) build
	scripts/sanity .dev/core-2.16
	scripts/sanity .dev/core-2.19
	scripts/sanity .dev/core-newest --skip-test pylint

packaging: $(DEV)
	$(BIN)/pytest -n 2 tests/packaging -k 'not tutorial'

# `make test` runs everything on 2.19 where .venv has Python 3.11, as in CI.
versions: core-2.16 core-newest ## Run the playbooks on the oldest and the newest ansible-core

$(CORES): %: $(DEV) .dev/%/.installed
	STACKSETS_ANSIBLE_BIN="$(CURDIR)/.dev/$@/bin" $(BIN)/pytest -n 3 --dist worksteal $(MATRIX_TESTS)

clients: $(DEV) .dev/clients/.installed .dev/linter/.installed ## Run the AWS CLI, community.aws and AWS's linter
	$(BIN)/pytest tests/clients/test_aws_cli.py tests/clients/test_community_aws.py tests/clients/test_linter.py

opentofu: $(DEV) .dev/opentofu/bin/tofu ## Check the sandbox with OpenTofu (needs micromamba and 1.4 GB)
	$(BIN)/pytest tests/clients/test_opentofu.py

bench: $(DEV) .dev/clients/.installed ## Measure speed and memory; BENCH holds the arguments
	$(BIN)/python -m benchmarks $(BENCH)

model: $(DEV) ## Run each model-based test; SCENARIOS says how often, 5,000 times by default
	STACKSETS_MODEL_SCENARIOS=$(or $(SCENARIOS),5000) $(BIN)/pytest -n 2 tests/model

replay: $(DEV) ## Put each template edit in a git repository's history through the preview; REPLAY holds the arguments
	@$(BIN)/python -m scripts.replay $(REPLAY)

docs: $(DEV) ## Write docs/reference/ from the source
	$(BIN)/python -m scripts.reference

changelog: .dev/gates/.installed ## Move the fragments into the changelog, under the version in galaxy.yml
	PATH="$(CURDIR)/.dev/gates/bin:$$PATH" antsibull-changelog release --reload-plugins
	.dev/gates/bin/python scripts/wrap_changelog.py

picture: $(DEV) ## Redraw the picture of the report (needs Chromium)
	$(BIN)/python docs/images/make_report_picture.py

build: $(DEV) ## Build the collection's tarball into build/
	$(BIN)/ansible-galaxy collection build --force --output-path build
	@rm -rf build/unpacked && mkdir build/unpacked && tar -xzf $(TARBALL) -C build/unpacked

lock: $(UV) ## Renew the lock files; LOCK=--upgrade also moves the pins forward
	$(COMPILE) $(LOCK) --python-version 3.11 requirements/dev.in sandbox/pyproject.toml -o requirements/dev.txt
	$(call compile,gates,3.11)
	$(call compile,clients,3.11)
	$(call compile,linter,3.11)
	$(foreach core,$(CORES),$(call compile,$(core),$(PYTHON_$(core))) &&) true

compile = $(COMPILE) $(LOCK) --python-version $2 requirements/$1.in -o requirements/$1.txt

clean: ## Remove all that the other targets installed and built
	rm -rf .venv .dev .ansible build

$(UV): requirements/uv.txt
	@echo "Installing uv into .dev/uv"
	@scripts/bootstrap "$(PYTHON)"
	@touch $@

$(DEV): requirements/dev.txt sandbox/pyproject.toml | $(UV)
	@echo "Installing Ansible, the sandbox and the test tools into .venv"
	@$(UV) venv --quiet --allow-existing --python .dev/uv/bin/python .venv
	@$(UV) pip sync --quiet --python .venv requirements/dev.txt
	@$(UV) pip install --quiet --python .venv --no-deps --editable sandbox
	@mkdir -p .dev/ansible_collections/stacksets
	@ln -sfn ../../.. .dev/ansible_collections/stacksets/aws
	@touch $@

.dev/%/.installed: requirements/%.txt | $(UV)
	python=$(if $(PYTHON_$*),$$(scripts/find-python $(PYTHON_$*)),.dev/uv/bin/python) && \
		$(UV) venv --quiet --allow-existing --python "$$python" $(@D)
	$(UV) pip sync --quiet --python $(@D) $<
	@touch $@

.dev/opentofu/bin/tofu:
	micromamba create --yes --prefix "$(CURDIR)/.dev/opentofu" --channel conda-forge \
		opentofu=1.11 terraform-provider-aws=6.46
