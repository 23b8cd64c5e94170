package dev.headrace.cli.acl;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;
import picocli.CommandLine.Option;

/** The options that spell out ACLs. They stand for every combination; as a filter, what is left out matches all. */
final class Selection {
    private static final String ALL_HOSTS = "*";
    private static final List<AclOperation> OPERATIONS = List.of(
            AclOperation.READ,
            AclOperation.WRITE,
            AclOperation.CREATE,
            AclOperation.DELETE,
            AclOperation.ALTER,
            AclOperation.DESCRIBE,
            AclOperation.DESCRIBE_CONFIGS,
            AclOperation.ALTER_CONFIGS,
            AclOperation.CLUSTER_ACTION,
            AclOperation.IDEMPOTENT_WRITE,
            AclOperation.ALL);

    private record Right(AclPermissionType type, AclOperation operation) {}

    private record Named(ResourceType type, String name) {}

    @Option(
            names = "--allow",
            order = 1,
            split = ",",
            paramLabel = "OPERATION",
            description = "read, write, create, delete, alter, describe, describe-configs, alter-configs,"
                    + " cluster-action, idempotent-write or all.")
    private List<String> allowed = new ArrayList<>();

    @Option(
            names = "--deny",
            order = 2,
            split = ",",
            paramLabel = "OPERATION",
            description = "The same. A denial wins.")
    private List<String> denied = new ArrayList<>();

    @Option(
            names = "--topic",
            order = 3,
            paramLabel = "NAME",
            description = "A topic or a view, or * for all. Repeatable.")
    private List<String> topics = new ArrayList<>();

    @Option(names = "--group", order = 4, paramLabel = "NAME", description = "A consumer group; likewise.")
    private List<String> groups = new ArrayList<>();

    @Option(names = "--transactional-id", order = 5, paramLabel = "NAME", description = "A producer's; likewise.")
    private List<String> transactionalIds = new ArrayList<>();

    @Option(names = "--on-cluster", order = 6, description = "The cluster itself: nodes, settings, users and ACLs.")
    private boolean onCluster;

    @Option(names = "--prefixed", order = 7, description = "The names are prefixes.")
    private boolean prefixed;

    @Option(
            names = "--host",
            order = 8,
            paramLabel = "ADDRESS",
            description = "Only from this address, or a network such as 10.1.0.0/16. Repeatable.")
    private List<String> hosts = new ArrayList<>();

    /** A name without a type is a user's. */
    static String principal(String given) {
        return given.contains(":") ? given : "User:" + given;
    }

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    boolean isEmpty() {
        return rights().isEmpty() && resources().isEmpty() && hosts.isEmpty();
    }

    List<AclBinding> acls(String principal) {
        if (rights().isEmpty() || resources().isEmpty()) {
            throw Failure.usage("Give --allow or --deny, and --topic, --group, --transactional-id or --on-cluster.");
        }
        List<AclBinding> acls = new ArrayList<>();
        for (Named resource : resources()) {
            var pattern = new ResourcePattern(resource.type(), resource.name(), patternOf(resource));
            for (Right right : rights()) {
                for (String host : hosts.isEmpty() ? List.of(ALL_HOSTS) : hosts) {
                    acls.add(new AclBinding(
                            pattern, new AccessControlEntry(principal, host, right.operation(), right.type())));
                }
            }
        }
        return acls.stream().distinct().toList();
    }

    /** With {@code covering}, a name also finds the wildcard and the prefixes that cover it. */
    boolean matches(AclBinding acl, boolean covering) {
        AccessControlEntry entry = acl.entry();
        return (rights().isEmpty() || rights().contains(new Right(entry.permissionType(), entry.operation())))
                && (hosts.isEmpty() || hosts.contains(entry.host()))
                && (resources().isEmpty()
                        ? !prefixed || acl.pattern().patternType() == PatternType.PREFIXED
                        : resources().stream()
                                .anyMatch(each -> filterOf(each, covering).matches(acl.pattern())));
    }

    private ResourcePatternFilter filterOf(Named resource, boolean covering) {
        return new ResourcePatternFilter(
                resource.type(), resource.name(), covering && !prefixed ? PatternType.MATCH : patternOf(resource));
    }

    private PatternType patternOf(Named resource) {
        return prefixed && resource.type() != ResourceType.CLUSTER ? PatternType.PREFIXED : PatternType.LITERAL;
    }

    private List<Right> rights() {
        return Stream.concat(
                        allowed.stream().map(word -> new Right(AclPermissionType.ALLOW, operation(word))),
                        denied.stream().map(word -> new Right(AclPermissionType.DENY, operation(word))))
                .toList();
    }

    private List<Named> resources() {
        List<Named> all = new ArrayList<>();
        topics.forEach(name -> all.add(new Named(ResourceType.TOPIC, name)));
        groups.forEach(name -> all.add(new Named(ResourceType.GROUP, name)));
        transactionalIds.forEach(name -> all.add(new Named(ResourceType.TRANSACTIONAL_ID, name)));
        if (onCluster) {
            all.add(new Named(ResourceType.CLUSTER, Resource.CLUSTER_NAME));
        }
        return all;
    }

    /** Refuses wrong usage. */
    void check() {
        Stream.concat(allowed.stream(), denied.stream()).forEach(Selection::operation);
        if (prefixed
                && resources().stream().anyMatch(resource -> resource.name().endsWith("*"))) {
            throw Failure.usage("A prefix takes no *. Leave out the * or --prefixed.");
        }
    }

    private static AclOperation operation(String given) {
        String wanted = given.strip().toLowerCase(Locale.ROOT).replace('_', '-');
        return OPERATIONS.stream()
                .filter(operation -> word(operation).equals(wanted))
                .findAny()
                .orElseThrow(() -> Failure.usage("There is no operation " + Text.quote(given) + ". Choose among "
                        + OPERATIONS.stream().map(Selection::word).collect(Collectors.joining(", ")) + "."));
    }
}
