// An index only grows, in the collections of four libraries. The fastutil map is the biggest.
//
// Needs:  it.unimi.dsi:fastutil:8.5.15 org.eclipse.collections:eclipse-collections:11.1.0
// Needs:  org.scala-lang:scala-library:2.13.15 com.google.guava:guava:33.3.1-jre
// Flags:  -Xmx256m
// Dump:   on request
// Kind:   heap
// Holder: com.acme.SearchIndex.byId
// Bytes:  17 MiB or more
// Says:   30,?000
// Says:   \$Document\b
package com.acme;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Multimap;
import harness.Harness;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.Map;
import org.eclipse.collections.impl.map.mutable.UnifiedMap;
import scala.collection.immutable.List;
import scala.collection.immutable.List$;

public class SearchIndex {
    record Document(long id, String text) {}

    record Title(long id, String text) {}

    record Revision(long id, String note) {}

    record Excerpt(long id, String text) {}

    static final SearchIndex INDEX = new SearchIndex();

    private final Long2ObjectMap<Document> byId = new Long2ObjectOpenHashMap<>();
    private final Map<String, Title> byName = new UnifiedMap<>();
    private final Multimap<String, Excerpt> byTag = ArrayListMultimap.create();
    private List<Revision> history = List$.MODULE$.empty();

    void add(long id) {
        byId.put(id, new Document(id, Harness.text(id, 600)));
        byName.put("name-" + id, new Title(id, Harness.text(id, 250)));
        byTag.put("tag-" + id % 100, new Excerpt(id, Harness.text(id, 250)));
        history = history.$colon$colon(new Revision(id, Harness.text(id, 250)));
    }

    public static void main(String[] args) {
        for (long id = 0; id < 30_000; id++) INDEX.add(id);
        Harness.dump();
    }
}
