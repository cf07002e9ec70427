name: Install pmusim
description: Build pmusim and put it on the PATH, to test code that counts events on a simulated PMU.
inputs:
  install-packages:
    description: Whether to install what the build needs with apt-get. Say false on another distribution.
    default: "true"
outputs:
  prefix:
    description: The folder that holds bin/pmusim, the library and its headers.
    value: ${{ steps.build.outputs.prefix }}
runs:
  using: composite
  steps:
    - name: Install the packages
      shell: bash
      env:
        INSTALL_PACKAGES: ${{ inputs.install-packages }}
      run: |
        [ "$INSTALL_PACKAGES" = true ] || exit 0
        . "$GITHUB_ACTION_PATH/scripts/common.sh"
        need $build_packages
    - name: Build and install
      id: build
      shell: bash
      run: |
        prefix=$RUNNER_TEMP/pmusim
        cmake -S "$GITHUB_ACTION_PATH" -B "$RUNNER_TEMP/pmusim-build" -DCMAKE_BUILD_TYPE=Release \
          -DCMAKE_INSTALL_PREFIX="$prefix"
        cmake --build "$RUNNER_TEMP/pmusim-build" --parallel "$(nproc)"
        cmake --install "$RUNNER_TEMP/pmusim-build"
        echo "$prefix/bin" >>"$GITHUB_PATH"
        echo "prefix=$prefix" >>"$GITHUB_OUTPUT"
    - name: Say what this runner allows
      shell: bash
      run: |
        pmusim --version
        pmusim exec --doctor || echo "::warning::pmusim exec cannot run on this runner"
