import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.*;
import com.sun.management.HotSpotDiagnosticMXBean;
import it.unimi.dsi.fastutil.ints.*;
import it.unimi.dsi.fastutil.longs.*;
import it.unimi.dsi.fastutil.objects.*;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.util.*;
import java.util.concurrent.CompletableFuture;
import java.util.function.*;
import org.eclipse.collections.impl.map.mutable.primitive.*;
import org.eclipse.collections.impl.set.mutable.primitive.*;
import org.jctools.queues.*;
import org.jctools.queues.atomic.*;
import scala.jdk.javaapi.CollectionConverters;

/** Fills libraries' collections, writes what they hold to expected.txt, and dumps the heap. */
public final class LibraryCollections {
    record Case(String name, Object subject) {}

    static final List<Case> CASES = new ArrayList<>();
    static final List<Object> KEPT = new ArrayList<>(); // so that weak references stay
    static PrintWriter expected;
    static int size;

    /** "Aa" and "BB" have one hash code, so the first 32 keys collide. */
    static String key(int i) {
        String key = i >= 32 ? "k" + i
                : Integer.toBinaryString(i + 32).substring(1).replace("0", "Aa").replace("1", "BB");
        KEPT.add(key);
        return key;
    }

    static List<String> keys() {
        List<String> keys = new ArrayList<>();
        for (int i = 0; i < size; i++) keys.add(key(i));
        return keys;
    }

    /** A line has a position only where the order is promised. */
    static void expect(Object subject, boolean ordered, Iterable<?> contents) {
        String name = CASES.size() + ":" + subject.getClass().getName();
        CASES.add(new Case((ordered ? "ordered " : "") + name, subject));
        int count = 0;
        for (Object item : contents) {
            expected.println(name + " " + (ordered ? count + " " : "") + item);
            count++;
        }
        expected.println(name + " size " + count);
    }

    static void list(Iterable<?> items) { expect(items, true, items); }
    static void set(Iterable<?> items) { expect(items, false, items); }
    static void map(Map<?, ?> map) { expect(map, false, map.entrySet()); }

    static <C extends Collection<String>> C filled(C items) {
        items.addAll(keys());
        if (size > 3) items.remove(key(3));
        return items;
    }

    static <M extends Map<String, String>> M filled(M map) {
        for (int i = 0; i < size; i++) map.put(key(i), key(i + 100));
        map.remove(key(3));
        return map;
    }

    static <C extends Collection<Integer>> C numbers(C items) {
        for (int i = 0; i < size; i++) items.add(i * i - i % 3 / 2 * 9);
        items.remove(36);
        return items;
    }

    static void count(java.util.function.IntConsumer action) {
        for (int i = 0; i < size; i++) action.accept(i);
    }

    static void multimap(Multimap<String, String> map) {
        count(i -> map.put(key(i % 7), key(i)));
        expect(map, false, map.entries());
        Multimap<String, String> copy = ImmutableListMultimap.copyOf(map);
        expect(copy, false, copy.entries());
    }

    static void multiset(Multiset<String> counts) {
        if (!(counts instanceof ImmutableMultiset)) {
            count(i -> counts.add(key(i), i + 1));
            multiset(ImmutableMultiset.copyOf(counts));
        }
        expect(counts, false, Iterables.transform(counts.entrySet(), e -> e.getElement() + "=" + e.getCount()));
    }

    static void guava() {
        Map<String, String> plain = filled(new HashMap<String, String>());
        list(ImmutableList.copyOf(keys()));
        list(ImmutableSet.copyOf(keys()));
        list(ImmutableSortedSet.copyOf(keys()));
        list(filled(EvictingQueue.<String>create(50)));
        list(Queues.synchronizedQueue(filled(new ArrayDeque<String>())));
        map(ImmutableMap.copyOf(plain));
        map(ImmutableBiMap.copyOf(plain));
        map(HashBiMap.create(plain));
        map(Maps.unmodifiableBiMap(HashBiMap.create(plain)));
        map(filled(new MapMaker().weakValues().<String, String>makeMap()));
        multimap(ArrayListMultimap.create());
        multimap(LinkedHashMultimap.create());
        multimap(LinkedListMultimap.create());
        multimap(Multimaps.synchronizedMultimap(TreeMultimap.<String, String>create()));
        multiset(HashMultiset.create());
        multiset(TreeMultiset.create());
        multiset(ConcurrentHashMultiset.create());
        Table<String, String, String> table = HashBasedTable.create();
        count(i -> table.put(key(i % 5), key(i), "v" + i));
        expect(table, false, Iterables.transform(table.cellSet(),
                c -> c.getRowKey() + ", " + c.getColumnKey() + "=" + c.getValue()));
        for (var builder : List.of(CacheBuilder.newBuilder().maximumSize(9999), CacheBuilder.newBuilder().weakKeys().softValues())) {
            com.google.common.cache.Cache<String, String> cache = builder.build();
            expect(cache, false, filled(cache.asMap()).entrySet());
        }
    }

    static void caffeine() {
        List<Supplier<Caffeine<Object, Object>>> builders = List.of(Caffeine::newBuilder,
                () -> Caffeine.newBuilder().maximumSize(9999).expireAfterWrite(java.time.Duration.ofDays(1)),
                () -> Caffeine.newBuilder().weakKeys().weakValues());
        for (var builder : builders) {
            var cache = builder.get().executor(Runnable::run).<String, String>build(key -> key);
            expect(cache, false, filled(cache.asMap()).entrySet());
        }
        for (var builder : builders.subList(0, 2)) {
            var cache = builder.get().executor(Runnable::run).<String, String>buildAsync();
            count(i -> cache.put(key(i), CompletableFuture.completedFuture("v" + i)));
            expect(cache, false, cache.synchronous().asMap().entrySet());
            expect(cache.synchronous(), false, cache.synchronous().asMap().entrySet());
        }
    }

    static List<String> pairs(Map<?, ?> map) {
        return map.keySet().stream().map(key -> key + "=" + map.get(key)).toList();
    }

    static void fastutil() {
        list(numbers(new IntArrayList()));
        set(numbers(new IntOpenHashSet()));
        list(numbers(new IntLinkedOpenHashSet()));
        list(numbers(new IntAVLTreeSet()));
        list(numbers(new IntBigArrayBigList()));
        list(filled(new ObjectArrayList<String>()));
        set(filled(new ObjectOpenHashSet<String>()));
        for (Long2ObjectMap<String> map : List.<Long2ObjectMap<String>>of(new Long2ObjectOpenHashMap<>(),
                new Long2ObjectLinkedOpenHashMap<>(), new Long2ObjectRBTreeMap<>(), new Long2ObjectArrayMap<>(),
                Long2ObjectMaps.synchronize(new Long2ObjectOpenHashMap<>()))) {
            count(i -> map.put(-i * 5_000_000_000L, key(i)));
            expect(map, map instanceof SortedMap, pairs(map));
        }
        Object2DoubleMap<String> weights = new Object2DoubleOpenHashMap<>();
        count(i -> weights.put(i == 1 ? null : key(i), i / 4.0));
        expect(weights, false, pairs(weights));
    }

    static void eclipse() {
        list(filled(new org.eclipse.collections.impl.list.mutable.FastList<String>()));
        list(org.eclipse.collections.api.factory.Lists.immutable.ofAll(keys()));
        set(org.eclipse.collections.api.factory.Sets.immutable.ofAll(keys()));
        var set = filled(new org.eclipse.collections.impl.set.mutable.UnifiedSet<String>());
        set.add(null);
        set(set);
        var map = filled(new org.eclipse.collections.impl.map.mutable.UnifiedMap<String, String>());
        map.put(null, "none");
        expect(map, false, pairs(map));
        expect(map.toImmutable(), false, pairs(map));
        map(filled(new org.eclipse.collections.impl.map.mutable.ConcurrentHashMap<String, String>()));
        var multimap = new org.eclipse.collections.impl.multimap.list.FastListMultimap<String, String>();
        count(i -> multimap.put(key(i % 3), key(i)));
        expect(multimap, false, multimap.keyValuePairsView().collect(p -> p.getOne() + "=" + p.getTwo()));
        var bag = filled(new org.eclipse.collections.impl.bag.mutable.HashBag<String>());
        expect(bag, false, pairs(bag.toMapOfItemToCount()));
        var ints = new IntHashSet();
        var floats = new FloatHashSet();
        var intInt = new IntIntHashMap();
        var doubles = new DoubleLongHashMap();
        var byLong = new LongObjectHashMap<String>();
        var byName = new ObjectIntHashMap<String>();
        count(i -> {
            ints.add(i);
            floats.add(i / 2f);
            intInt.put(i, -i);
            doubles.put(i, i);
            byLong.put(i, key(i));
            byName.put(i == 1 ? null : key(i), i);
        });
        ints.remove(40);
        intInt.remove(40);
        doubles.remove(40);
        byLong.remove(40);
        byName.remove(key(40));
        expect(ints, false, ints.collect(i -> i));
        expect(ints.toList(), true, ints.toList().collect(i -> i));
        expect(floats, false, floats.collect(f -> f));
        expect(intInt, false, intInt.keyValuesView().collect(p -> p.getOne() + "=" + p.getTwo()));
        expect(doubles, false, doubles.keyValuesView().collect(p -> p.getOne() + "=" + p.getTwo()));
        expect(byLong, false, byLong.keyValuesView().collect(p -> p.getOne() + "=" + p.getTwo()));
        expect(byName, false, byName.keyValuesView().collect(p -> p.getOne() + "=" + p.getTwo()));
    }

    /** Moves the head on first, so that rings wrap round. */
    static void queue(Queue<String> queue) {
        for (int i = 0; i < 2037; i++) {
            queue.add("gone");
            queue.remove();
        }
        queue.addAll(keys());
        expect(queue, true, keys());
    }

    static void jctools() {
        queue(new MpscArrayQueue<>(2048));
        queue(new SpscArrayQueue<>(2048));
        queue(new MpmcArrayQueue<>(2048));
        queue(new MpscAtomicArrayQueue<>(2048));
        queue(new MpscBlockingConsumerArrayQueue<>(2048));
        queue(new MpscUnboundedArrayQueue<>(16));
        queue(new MpscGrowableArrayQueue<>(4, 4096));
        queue(new MpscChunkedAtomicArrayQueue<>(16, 4096));
        queue(new SpscUnboundedArrayQueue<>(16));
        queue(new SpscGrowableArrayQueue<>(16, 4096));
        queue(new MpscLinkedQueue<>());
        queue(io.netty.util.internal.PlatformDependent.newMpscQueue());
        queue(io.netty.util.internal.PlatformDependent.newFixedMpscQueue(2048));
    }

    static void scalaItems(scala.collection.Iterable<?> items) {
        expect(items, items instanceof scala.collection.Seq, CollectionConverters.asJava(items));
    }

    static void scalaMap(scala.collection.Map<?, ?> map) {
        expect(map, false, pairs(CollectionConverters.asJava(map)));
    }

    static void scala() {
        var items = CollectionConverters.asScala(keys());
        var pairs = CollectionConverters.asScala((Map<String, String>) filled(new HashMap<String, String>()));
        scalaItems(items.toList());
        scalaItems(items.toVector());
        scalaItems((scala.collection.Seq<?>) ((scala.collection.SeqOps<String, ?, ?>) items.toVector()).prepended("first"));
        scalaItems(items.toSet());
        scalaItems(scala.collection.mutable.ArrayBuffer.from(items));
        scalaItems(scala.collection.mutable.ListBuffer.from(items));
        scalaItems(scala.collection.mutable.ArrayDeque.from(items).prepend("first"));
        scalaItems(scala.collection.mutable.HashSet.from(items));
        scalaItems(scala.collection.mutable.LinkedHashSet.from(items));
        scalaMap(scala.collection.immutable.Map.from(pairs));
        scalaMap(scala.collection.immutable.ListMap.from(pairs));
        scalaMap(scala.collection.mutable.HashMap.from(pairs));
        scalaMap(scala.collection.mutable.LinkedHashMap.from(pairs));
        scalaMap(scala.collection.immutable.TreeMap$.MODULE$.from(pairs, scala.math.Ordering.String$.MODULE$));
        scalaMap(scala.collection.mutable.TreeMap$.MODULE$.from(pairs, scala.math.Ordering.String$.MODULE$));
    }

    static void kotlin() {
        var deque = filled(new kotlin.collections.ArrayDeque<String>());
        deque.addFirst("first");
        list(deque);
        list(filled(new kotlin.collections.builders.ListBuilder<String>()));
        list(filled(new kotlin.collections.builders.SetBuilder<String>()));
        var map = filled(new kotlin.collections.builders.MapBuilder<String, String>());
        expect(map, true, pairs(map));
        list(kotlin.collections.CollectionsKt.emptyList());
        map(kotlin.collections.MapsKt.emptyMap());
    }

    /** The arguments are the dump's name, and the sizes to try. */
    public static void main(String[] args) throws Exception {
        expected = new PrintWriter("expected.txt");
        for (int i = 1; i < args.length; i++) {
            size = Integer.parseInt(args[i]);
            guava();
            caffeine();
            fastutil();
            eclipse();
            jctools();
            scala();
            kotlin();
        }
        expected.close();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], true);
    }
}
