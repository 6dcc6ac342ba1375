# conda env create -f environment.yml. The dependencies come from pyproject.toml.
name: workbench
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
      - --editable .
