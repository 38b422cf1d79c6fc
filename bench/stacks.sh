# CPU samples of H2, javac and Tomcat, beside async-profiler with its own stack walker. It takes about
# ten minutes. PAIRS is the number of runs with each profiler, and JAVA_HOME picks the JDK.
# shellcheck disable=SC2154 # lib.bash sets the measurements

# shellcheck source=bench/compare.bash
source "$bench/compare.bash"

stack_jars=(com.h2database:h2:2.2.224 org.apache.tomcat.embed:tomcat-embed-core:9.0.98
    org.apache.tomcat:tomcat-annotations-api:9.0.98)
stack_path=programs
our_sampler=-agentpath:$build/lib/libhprof.so=cpu=samples,verbose=n,file=stacks.hprof
their_sampler=-agentpath:$PWD/$async_profiler=start,cstack=vm,dot,collapsed,file=theirs.folded

prepare_programs() {
    local artifact jar
    for artifact in "${stack_jars[@]}"; do
        jar=$(cut -d : -f 2,3 <<<"$artifact" | tr : -).jar
        [[ -f $jar ]] || fetch_jar "$artifact" || return
        stack_path+=:$jar
    done
    mkdir -p programs
    javac -nowarn -cp "$stack_path" -d programs "$testdata"/programs/*.java
}

# FILE JVM_FLAG...: runs $program, and writes the CPU seconds of the whole process to FILE.
run_program() {
    local arguments=()
    mkdir -p "$1.out"
    [[ ${program[0]} != JavacLoad ]] || arguments=(-nowarn -encoding UTF-8 -d "$1.out" "$testdata"/*.java)
    command time -f '%U + %S' -o "$1" java -Xms512m -Xmx512m "${@:2}" -cp "$stack_path" "${program[@]}" \
        "${arguments[@]}" >/dev/null 2>"$1.log" || { cat "$1.log" >&2 && return 1; }
}

fold_ours() {
    hprof-export --to collapsed - <stacks.hprof 2>/dev/null
}

# CLASS SIZE: each profiler has JVMs of its own.
compare_costs() {
    local pair cost interval most_lost=1 program=("$1" "$2")
    rm -f {our,their}-ratios.txt all-{ours,theirs}.folded
    for ((pair = 0; pair < ${PAIRS:-6}; pair++)); do
        side_by_side "$pair" run_program "$our_sampler" >>our-ratios.txt
        side_by_side "$pair" run_program "$their_sampler,event=cpu" >>their-ratios.txt
        fold_ours >>all-ours.folded
        cat theirs.folded >>all-theirs.folded
    done
    [[ $(java -version 2>&1) != *'"1.8'* ]] || most_lost=3
    target "lost stacks" "$(lost_percent all-ours.folded)" % '<' "$most_lost"
    figure "lost stacks of async-profiler" "$(lost_percent all-theirs.folded)" %
    read -r cost interval < <(cost_of our-ratios.txt)
    target "CPU time $interval" "$cost" % '<=' 2
    read -r cost interval < <(cost_of their-ratios.txt)
    figure "CPU time of async-profiler $interval" "$cost" %
}

# CLASS SIZE PACKAGE EVENT. The JIT decides differently in each run, so both profilers watch the same JVM,
# with intervals that differ so that they do not keep step.
compare_hottest() {
    local overlap shared gap program=("$1" "$2")
    run_program both.txt "$our_sampler,interval=4" "$their_sampler,event=$4,interval=5ms"
    fold_ours >ours.folded
    read -r overlap shared gap < <(compare_stacks "$3" theirs.folded ours.folded)
    figure "event=$4: shares in common" "$overlap" %
    target "event=$4: of the 10 hottest, in common" "$shared" '' '>=' 9
    target "event=$4: largest gap" "$gap" points '<=' 3
}

# NAME CLASS SHORT_SIZE LONG_SIZE PACKAGE
compare_samplers() {
    heading "$1 on $(java -version 2>&1 | sed -n 1p), beside async-profiler $async_version"
    compare_costs "$2" "$3"
    compare_hottest "$2" "$4" "$5" cpu    # its default clock: perf_events, where that is allowed
    compare_hottest "$2" "$4" "$5" ctimer # the threads' CPU clocks, as ours
}

if fetch_async_profiler && prepare_programs; then
    compare_samplers H2 H2Load 12 150 org.h2.
    compare_samplers javac JavacLoad 3 40 com.sun.tools.
    compare_samplers Tomcat TomcatLoad 8 150 org.apache.
fi
