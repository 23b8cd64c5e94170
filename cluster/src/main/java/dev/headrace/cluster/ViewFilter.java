package dev.headrace.cluster;

import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;

/** Which records a {@link View} shows. */
public sealed interface ViewFilter {
    /** Those that have a header of this name whose value is, in UTF-8, one of the tags. There is at least one. */
    record Tags(String header, Set<String> tags) implements ViewFilter {
        public Tags {
            tags = Collections.unmodifiableSortedSet(new TreeSet<>(tags));
        }
    }

    /** Those for which a CEL expression is true. It compiled when the view was created. */
    record Where(String expression) implements ViewFilter {}
}
