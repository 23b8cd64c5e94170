package dev.headrace.cluster.acl;

import static org.apache.kafka.common.resource.ResourcePattern.WILDCARD_RESOURCE;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/** The ACLs of one principal, arranged so that a decision does not depend on their number. Immutable. */
public final class Grants {

    /** Codes are Kafka's, so the order never changes. */
    private static final Comparator<AclBinding> ORDER = Comparator.<AclBinding>comparingInt(
                    acl -> acl.pattern().resourceType().code())
            .thenComparing(acl -> acl.pattern().name())
            .thenComparingInt(acl -> acl.pattern().patternType().code())
            .thenComparingInt(acl -> acl.entry().operation().code())
            .thenComparing(acl -> acl.entry().host())
            .thenComparingInt(acl -> acl.entry().permissionType().code());

    public static final Grants NONE = new Grants(List.of());

    /** In rising order of force. */
    enum Verdict {
        SILENT,
        ALLOWED,
        DENIED;

        Verdict and(Verdict other) {
            return compareTo(other) >= 0 ? this : other;
        }
    }

    private record Entry(AclOperation operation, Hosts hosts, boolean allows) {
        Verdict on(AclOperation wanted, byte[] address) {
            if (!covers(wanted) || !hosts.include(address)) {
                return Verdict.SILENT;
            }
            return allows ? Verdict.ALLOWED : Verdict.DENIED;
        }

        /** Only what allows implies more: to be denied READ is not to be denied DESCRIBE. */
        private boolean covers(AclOperation wanted) {
            return operation == wanted
                    || switch (operation) {
                        case ALL -> true;
                        case READ, WRITE, DELETE, ALTER -> allows && wanted == AclOperation.DESCRIBE;
                        case ALTER_CONFIGS -> allows && wanted == AclOperation.DESCRIBE_CONFIGS;
                        default -> false;
                    };
        }
    }

    private record Key(ResourceType type, PatternType pattern, String name) {}

    private final List<AclBinding> all;
    private final Map<Key, List<Entry>> entries = new HashMap<>();
    private final int[] prefixLengths;

    /** They have passed {@link AclChecks}. */
    public Grants(Collection<AclBinding> acls) {
        all = acls.stream().sorted(ORDER).toList();
        for (AclBinding acl : all) {
            ResourcePattern pattern = acl.pattern();
            var entry = new Entry(
                    acl.entry().operation(),
                    Objects.requireNonNull(Hosts.parse(acl.entry().host()), "the host was checked"),
                    acl.entry().permissionType() == AclPermissionType.ALLOW);
            entries.computeIfAbsent(
                            new Key(pattern.resourceType(), pattern.patternType(), pattern.name()),
                            key -> new ArrayList<>(1))
                    .add(entry);
        }
        prefixLengths = entries.keySet().stream()
                .filter(key -> key.pattern() == PatternType.PREFIXED)
                .mapToInt(key -> key.name().length())
                .distinct()
                .sorted()
                .toArray();
    }

    /** By resource. */
    public List<AclBinding> all() {
        return all;
    }

    public boolean has(AclBinding acl) {
        return Collections.binarySearch(all, acl, ORDER) >= 0;
    }

    Verdict on(AclOperation operation, ResourceType type, String name, byte[] address) {
        if (all.isEmpty()) {
            return Verdict.SILENT;
        }
        Verdict verdict = of(new Key(type, PatternType.LITERAL, name), operation, address)
                .and(of(new Key(type, PatternType.LITERAL, WILDCARD_RESOURCE), operation, address));
        for (int i = 0; i < prefixLengths.length && prefixLengths[i] <= name.length(); i++) {
            var prefix = new Key(type, PatternType.PREFIXED, name.substring(0, prefixLengths[i]));
            verdict = verdict.and(of(prefix, operation, address));
        }
        return verdict;
    }

    /** For each pattern of this type, a name that it covers and that no narrower pattern is likely to. */
    Stream<String> samples(ResourceType type) {
        return entries.keySet().stream()
                .filter(key -> key.type() == type)
                .map(key -> key.pattern() == PatternType.PREFIXED ? key.name() + WILDCARD_RESOURCE : key.name());
    }

    private Verdict of(Key key, AclOperation operation, byte[] address) {
        Verdict verdict = Verdict.SILENT;
        for (Entry entry : entries.getOrDefault(key, List.of())) {
            verdict = verdict.and(entry.on(operation, address));
        }
        return verdict;
    }
}
