# Each target installs what it lacks. `make help` lists them.

CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/hitmiss
LIBRARY := $(CURDIR)/build/library
WITH_PACKAGE := R_LIBS="$(LIBRARY)"
CONDA_BUILD := $(CURDIR)/build/conda
WITH_CONDA := R_LIBS="$(CONDA_BUILD)/library" scripts/conda.sh "$(CACHE)/conda"
TARBALL := $(CURDIR)/build/hitmiss_$(shell sed -n 's/^Version: //p' DESCRIPTION).tar.gz
COMPILE := MAKEFLAGS=-j2 R_MAKEVARS_USER="$(CURDIR)/scripts/Makevars"
# So that a build in any folder finds the objects of another.
export CCACHE_NOHASHDIR := true
CPP_SOURCES := $(filter-out src/RcppExports.cpp,$(wildcard src/*.cpp src/core/*/*.cpp))
CPP_FILES := $(CPP_SOURCES) $(wildcard src/*.h src/core/*/*.h tests/core/*.cpp tests/core/*.h \
  bench/*.cpp)
R_INCLUDES = -Isrc -isystem "$(shell Rscript -e 'cat(R.home("include"))')" \
  -isystem "$(shell Rscript -e 'cat(system.file("include", package = "Rcpp"))')" \
  -DRCPP_NO_MODULES -DRCPP_NO_SUGAR

.PHONY: help demo install library test check lint lint-r lint-format lint-tidy tarball \
  format docs bench library-conda test-conda test-engines coverage procedures bench-large sanitize \
  sanitize-short readme check-conda routes line-coverage layers compilers processors \
  check-bare lint-workflows examples sweep windows

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1: /p' Makefile

demo: install ## Install hitmiss, evaluate two real models and write their plots to build/demo
	Rscript scripts/demo.R build/demo

install: ## Install hitmiss into your R library
	scripts/setup.sh run
	MAKEFLAGS=-j2 Rscript scripts/install.R

# A private copy, so that testing leaves your own library alone.
library:
	scripts/setup.sh build
	$(COMPILE) scripts/library.sh . "$(LIBRARY)"

layers: ## Check that no code uses a layer above its own
	scripts/setup.sh layers
	Rscript scripts/layers.R

test: layers library ## Run the tests; FILTER=pattern picks files
	scripts/setup.sh test
	$(WITH_PACKAGE) Rscript scripts/test.R "$(FILTER)"

# Built from a copy, so that the two Rs never share object files. The copy keeps the files' times.
library-conda:
	mkdir -p "$(CONDA_BUILD)/source"
	cd "$(CONDA_BUILD)/source" && rm -rf R data inst man
	tar -c --exclude='*.o' --exclude='*.so' --exclude=symbols.rds \
	  DESCRIPTION LICENSE NAMESPACE R data inst man src | tar -x -C "$(CONDA_BUILD)/source"
	$(COMPILE) $(WITH_CONDA) scripts/library.sh "$(CONDA_BUILD)/source" "$(CONDA_BUILD)/library"

test-conda: library-conda ## Run the tests on conda-forge's newer R; needs micromamba
	$(WITH_CONDA) Rscript scripts/test.R "$(FILTER)"

test-engines: library-conda ## Test on databases; ENGINES=names picks, spark-all runs all on Spark
	scripts/setup.sh engines
	$(COMPILE) $(WITH_CONDA) Rscript tests/engines/install.R
	$(WITH_CONDA) Rscript tests/engines/run.R $(ENGINES)

# A round takes several times as long under the thread sanitizer.
sanitize: ## Fuzz the C++ core under the address, undefined-behaviour and thread sanitizers
	scripts/setup.sh build
	scripts/core.sh 216 address
	scripts/core.sh 27 thread

sanitize-short:
	scripts/setup.sh build
	scripts/core.sh 27 address
	scripts/core.sh 9 thread

compilers: ## Compile the core and the bindings for Windows, and with clang and libc++
	scripts/setup.sh build compilers
	R_INCLUDES='$(R_INCLUDES)' scripts/core.sh 27 mingw libc++

processors: ## Fuzz the core for ARM under qemu, and with fused multiply-add; for x86-64 machines
	scripts/setup.sh build processors
	scripts/core.sh 54 aarch64 fma

windows: ## Run the tests on R for Windows, under Wine; FILTER=pattern picks files; needs micromamba
	scripts/setup.sh build windows
	scripts/windows.sh "$(CACHE)/windows" scripts/test.R "$(FILTER)"

coverage: library ## Measure how often intervals hold the truth; HALF=choosing, FAMILIES=pattern
	$(WITH_PACKAGE) Rscript simulation/run.R $(or $(HALF),judging) "$(FAMILIES)"

procedures: library ## Simulate guarantees, pooling, tuning and planned sizes; STUDIES=pattern picks
	$(WITH_PACKAGE) Rscript simulation/procedures.R "$(STUDIES)"

tarball: library
	scripts/setup.sh test
	$(WITH_PACKAGE) scripts/tarball.sh "$(TARBALL)"

# `make test` runs the tests on this R, and building the tarball ran the vignettes.
check: tarball ## Run R CMD check --as-cran; any note that is ours to fix fails it
	scripts/setup.sh check
	scripts/check.sh "$(TARBALL)" "$(LIBRARY)" build/check --no-tests --no-vignettes

check-conda: tarball library-conda ## The same on conda-forge's R, with the tests and vignettes
	scripts/setup.sh check
	scripts/conda.sh "$(CACHE)/conda" scripts/check.sh "$(TARBALL)" "$(CONDA_BUILD)/library" \
	  build/check-conda

# Not on conda-forge's R, whose packages all lie in R's own library, where the check cannot hide them.
check-bare: tarball ## The check with CRAN's share of the tests and no suggested package, in ten minutes
	scripts/setup.sh check
	_R_CHECK_DEPENDS_ONLY_=true NOT_CRAN=false \
	  timeout 600 scripts/check.sh "$(TARBALL)" "$(LIBRARY)" build/check-bare

examples: library ## Run the README's example and the demo on the private copy
	scripts/example.sh "$(LIBRARY)"
	$(WITH_PACKAGE) Rscript scripts/demo.R build/examples

routes: tarball ## Install from the tarball, and from git with clang, then run the README's example
	scripts/setup.sh routes
	$(COMPILE) scripts/routes.sh "$(TARBALL)"

line-coverage: ## Measure the share of R and C++ lines that the tests run; under 95% fails
	scripts/setup.sh test
	scripts/setup.sh lines
	MAKEFLAGS=-j2 Rscript scripts/line-coverage.R

lint: lint-r lint-format lint-tidy lint-workflows ## Run every linter

lint-r: library
	scripts/setup.sh lint
	$(WITH_PACKAGE) HITMISS_CACHE="$(CACHE)/lintr" Rscript scripts/lint.R

lint-format:
	scripts/setup.sh lint
	clang-format --dry-run --Werror $(CPP_FILES)

lint-tidy:
	scripts/setup.sh lint
	printf '%s\n' $(CPP_SOURCES) | xargs -P2 -I{} scripts/tidy.sh "$(CACHE)/clang-tidy" {} \
	  -std=c++17 $(R_INCLUDES)

lint-workflows:
	scripts/conda.sh "$(CACHE)/conda" actionlint .github/workflows/*.yaml

format: ## Format the C++
	scripts/setup.sh lint
	clang-format -i $(CPP_FILES)

docs: ## Regenerate the bindings, NAMESPACE and help pages
	scripts/setup.sh docs
	Rscript -e 'Rcpp::compileAttributes()'
	$(MAKE) library
	$(WITH_PACKAGE) Rscript -e 'roxygen2::roxygenise(load_code = "installed")'

readme: library ## Regenerate README.md and its plot
	scripts/setup.sh test
	$(WITH_PACKAGE) Rscript -e 'rmarkdown::render("README.Rmd")'

bench: library ## Time hitmiss beside its peers; JOBS=pattern picks jobs
	scripts/setup.sh bench
	Rscript bench/install-peers.R "$(CACHE)/peers"
	R_LIBS="$(LIBRARY):$(CACHE)/peers" Rscript bench/run.R "$(JOBS)"

sweep: library ## Check that no verb outgrows its job, in 4 GB; CASES=pattern picks, SCALE=10 enlarges
	scripts/setup.sh test
	ulimit -v 4000000 && $(WITH_PACKAGE) Rscript bench/sweep.R "$(CASES)" $(SCALE)

bench-large: library-conda ## Time a billion rows in DuckDB and 100 million on Spark; SHARE=0.01 scales
	$(WITH_CONDA) Rscript bench/large.R $(SHARE)
	$(WITH_CONDA) Rscript bench/parquet.R $(SHARE)
