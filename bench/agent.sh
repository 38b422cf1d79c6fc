# What the agent costs. It is the CPU time of the whole process, with the agent's start and last write.
# shellcheck disable=SC2154 # lib.bash sets the measurements

agent=-agentpath:$build/lib/libhprof.so
pairs=${PAIRS:-20}

names=("CPU samples" "CPU samples, sites and locks" "JFR, profile settings")
flags=("$agent=cpu=samples" "$agent=cpu=samples,heap=sites,monitor=y" "-XX:StartFlightRecording=settings=profile,filename=run.jfr")
limits=(2 3)
heading "Mixed 700 on $(java -version 2>&1 | sed -n 1p): $pairs pairs with no agent"
if fetch_async_profiler; then
    names+=("async-profiler $async_version, CPU" "async-profiler $async_version, CPU and allocations")
    flags+=("-agentpath:$PWD/$async_profiler=start,event=cpu,"{,alloc=512k\,}"file=run.jfr")
fi

# FILE JVM_FLAG...: the heap's size is fixed, since the collector's choice of it moves the time by 5%.
run_mixed() {
    command time -f '%U + %S' -o "$1" java -Xms512m -Xmx512m "${@:2}" -cp classes Mixed 700 >/dev/null 2>"$1.log"
}

for i in "${!flags[@]}"; do
    for ((pair = 0; pair < pairs; pair++)); do
        side_by_side "$pair" run_mixed "${flags[i]}"
    done >ratios.txt
    read -r cost interval < <(cost_of ratios.txt)
    if [[ ${limits[i]:-} ]]; then
        target "${names[i]} $interval" "$cost" % '<=' "${limits[i]}"
    else
        figure "${names[i]} $interval" "$cost" %
    fi
done

heading "A dump of ShopHeap 500000"
cat >HeldShop.java <<'JAVA'
class HeldShop {
    public static void main(String[] args) throws Exception {
        ShopHeap.main(new String[] {"500000"});
        System.out.println(ProcessHandle.current().pid());
        System.in.read();
    }
}
JAVA
coproc SHOP { java -Xmx2g "$agent=heap=all,doe=n,verbose=n,file=ours.hprof" -cp classes HeldShop.java; }
read -r pid <&"${SHOP[0]}"
for ((pair = 0; pair < 5; pair++)); do
    rm -f jcmd.hprof ours*.hprof && sync
    read -r theirs _ < <(time_once jcmd "$pid" GC.heap_dump "$PWD/jcmd.hprof")
    rm jcmd.hprof && sync
    read -r ours _ < <(time_once hprof-record -p "$pid" dump)
    calc "$ours / $theirs"
done >ratios.txt
echo >&"${SHOP[1]}"
wait
rm -f ours*.hprof
target "heap=all against jcmd GC.heap_dump" "$(median <ratios.txt)" times '<=' 1.5
