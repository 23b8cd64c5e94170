package dev.headrace.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * The headers by which a topic's records are indexed.
 *
 * @param fingerprint tells an index of these from one of others
 */
record TagHeaders(Set<String> names, UUID fingerprint) {
    static TagHeaders of(Set<String> names) {
        String all =
                names.stream().sorted().map(name -> name.length() + ":" + name).collect(Collectors.joining());
        return new TagHeaders(Set.copyOf(names), UUID.nameUUIDFromBytes(all.getBytes(UTF_8)));
    }

    List<byte[]> encoded() {
        return names.stream().sorted().map(name -> name.getBytes(UTF_8)).toList();
    }
}
