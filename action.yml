name: conform
description: Runs the conformance gate for LLM workflow engines. The build is cached.
inputs:
  args:
    description: >-
      The arguments of `conform`, as they are typed in a shell. Leave it empty to only put `conform`
      on the PATH.
    default: run --markdown "$GITHUB_STEP_SUMMARY"
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      # hashFiles cannot see the action's folder, and a branch's name does not fix its content.
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find CMakeLists.txt environment.yml adapter fixtures harness reports schema scripts \
          -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
        echo "digest=${digest%% *}" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/conform
        key: conform-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        tarball=$("$GITHUB_ACTION_PATH/scripts/package" "$RUNNER_TEMP/conform-dist")
        mkdir -p "$RUNNER_TEMP/conform"
        tar --extract --file "$tarball" --directory "$RUNNER_TEMP/conform" --strip-components 1
    # Saved before the gate runs, since the usual cache step saves nothing when a job fails.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/conform
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      run: echo "$RUNNER_TEMP/conform/bin" >>"$GITHUB_PATH"
    - if: inputs.args != ''
      shell: bash
      env:
        CONFORM_ARGUMENTS: ${{ inputs.args }}
      run: eval "conform $CONFORM_ARGUMENTS"
