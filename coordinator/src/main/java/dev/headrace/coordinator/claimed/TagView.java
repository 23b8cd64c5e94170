package dev.headrace.coordinator.claimed;

import dev.headrace.cluster.View;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.Uuid;

/** The view through which a group reads a topic that it named with tags. It need not have been created yet. */
public record TagView(Uuid id, Set<String> tags) {
    public TagView {
        tags = Collections.unmodifiableSortedSet(new TreeSet<>(tags));
    }

    String name() {
        return View.nameOfGroupView(id);
    }
}
