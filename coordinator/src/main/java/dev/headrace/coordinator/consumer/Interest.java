package dev.headrace.coordinator.consumer;

import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.TreeSet;

/**
 * What a member wants to read.
 *
 * @param topics sorted, each name once
 * @param regex for further topics; empty for none
 */
record Interest(List<String> topics, String regex) {
    static List<String> normalized(Collection<String> topics) {
        return List.copyOf(new TreeSet<>(topics));
    }

    boolean names(String topic) {
        return Collections.binarySearch(topics, topic) >= 0;
    }
}
