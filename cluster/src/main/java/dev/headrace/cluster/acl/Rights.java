package dev.headrace.cluster.acl;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.View;
import dev.headrace.cluster.acl.Grants.Verdict;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;

/**
 * What one caller may do, by one image. Nothing is allowed unless an ACL allows it and none denies it. It is immutable and
 * made anew for each request, so a change of the ACLs holds for the next.
 */
public final class Rights {
    /** Those of a super user, and of everybody while the cluster asks for no login. */
    public static final Rights UNLIMITED = new Rights(ClusterImage.EMPTY, "", new byte[0]);

    static final String EVERY_USER = "User:*";

    private static final String ANONYMOUS = KafkaPrincipal.ANONYMOUS.toString();
    private static final String ADMIN = KafkaPrincipal.USER_TYPE + ":" + Logins.ADMIN;

    private final ClusterImage image;
    private final String principal;
    private final byte[] address;
    private final Grants own;
    private final Grants shared;

    private Rights(ClusterImage image, String principal, byte[] address) {
        this.image = image;
        this.principal = principal;
        this.address = address;
        this.own = isAnonymous() ? Grants.NONE : image.acls().of(principal);
        this.shared = isAnonymous() ? Grants.NONE : image.acls().of(EVERY_USER);
    }

    /** The principal comes with its type: {@code User:ada}. */
    public static Rights of(ClusterImage image, String principal, byte[] address) {
        return !image.logins().required() || isSuperUser(image, principal)
                ? UNLIMITED
                : new Rights(image, principal, address);
    }

    public static boolean isSuperUser(ClusterImage image, String principal) {
        if (principal.equals(ADMIN)) {
            return true;
        }
        String others = image.settings().get(ClusterSettings.SUPER_USERS);
        return !others.isEmpty()
                && !principal.equals(ANONYMOUS)
                && Stream.of(others.split(";", -1)).map(String::strip).anyMatch(principal::equals);
    }

    @SuppressWarnings("ReferenceEquality") // There is only one.
    public boolean isUnlimited() {
        return this == UNLIMITED;
    }

    /** Whether the caller should have logged in and has not. No ACL applies to it. */
    public boolean isAnonymous() {
        return principal.equals(ANONYMOUS);
    }

    public boolean allows(AclOperation operation, ResourceType type, String name) {
        if (isUnlimited()) {
            return true;
        }
        String judged = type == ResourceType.TOPIC ? judgedAs(name) : name;
        return own.on(operation, type, judged, address).and(shared.on(operation, type, judged, address))
                == Verdict.ALLOWED;
    }

    public boolean onTopic(AclOperation operation, String name) {
        return allows(operation, ResourceType.TOPIC, name);
    }

    public boolean onGroup(AclOperation operation, String groupId) {
        return allows(operation, ResourceType.GROUP, groupId);
    }

    public boolean onCluster(AclOperation operation) {
        return allows(operation, ResourceType.CLUSTER, Resource.CLUSTER_NAME);
    }

    /** On the topic, or for creating and deleting topics, on the cluster. */
    public boolean onTopicOrCluster(AclOperation operation, String name) {
        return onTopic(operation, name) || onCluster(operation);
    }

    /** Why the caller may not create this topic, or this view of the sources; null if it may. */
    public @Nullable Refusal refusalToCreate(String name, List<String> sources) {
        if (!onTopicOrCluster(AclOperation.CREATE, name)) {
            return refusal(AclOperation.CREATE, ResourceType.TOPIC, name);
        }
        return sources.stream()
                .map(String::strip)
                .filter(source -> !onTopic(AclOperation.READ, source))
                .findFirst()
                .map(source -> refusal(AclOperation.READ, ResourceType.TOPIC, source))
                .orElse(null);
    }

    /** Whether a list of groups shows this one. */
    public boolean listsGroup(String groupId) {
        return onGroup(AclOperation.DESCRIBE, groupId) || onCluster(AclOperation.DESCRIBE);
    }

    /** Whether there could be a topic on which it is allowed. */
    public boolean onSomeTopic(AclOperation operation) {
        return isUnlimited()
                || Stream.concat(own.samples(ResourceType.TOPIC), shared.samples(ResourceType.TOPIC))
                        .anyMatch(name -> onTopic(operation, name));
    }

    /** Those of the candidates that are allowed, as the bit field that Kafka's replies carry. */
    public int bitsOf(Set<AclOperation> candidates, ResourceType type, String name) {
        int bits = 0;
        for (AclOperation operation : candidates) {
            bits |= allows(operation, type, name) ? 1 << operation.code() : 0;
        }
        return bits;
    }

    /** Throws the {@link #refusal} unless it is allowed. */
    public void require(AclOperation operation, ResourceType type, String name) {
        if (!allows(operation, type, name)) {
            throw refusal(operation, type, name);
        }
    }

    /** It is the same whether or not the resource exists. */
    public Refusal refusal(AclOperation operation, ResourceType type, String name) {
        return refusalOn(operation, type, words(type, name));
    }

    /** For a topic that was given by its id, and whose name is not to be told. */
    public Refusal refusalWithoutName(AclOperation operation) {
        return refusalOn(operation, ResourceType.TOPIC, "this topic");
    }

    private Refusal refusalOn(AclOperation operation, ResourceType type, String resource) {
        return new Refusal(
                errorFor(type),
                Text.quote(principal) + " lacks the right " + operation + " on " + resource
                        + ". An administrator can grant it with 'headrace acl add'.");
    }

    public static Errors errorFor(ResourceType type) {
        return switch (type) {
            case TOPIC -> Errors.TOPIC_AUTHORIZATION_FAILED;
            case GROUP -> Errors.GROUP_AUTHORIZATION_FAILED;
            case TRANSACTIONAL_ID -> Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
            default -> Errors.CLUSTER_AUTHORIZATION_FAILED;
        };
    }

    static String words(ResourceType type, String name) {
        return type == ResourceType.CLUSTER
                ? "the cluster"
                : type.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " " + Text.quote(name);
    }

    /** Nobody chose the name of a claimed group's view, or decided who may read it. It is as open as its source. */
    private String judgedAs(String topic) {
        View view = topic.startsWith(View.GROUP_PREFIX) ? image.views().find(topic) : null;
        return view == null ? topic : image.sourceOf(view).name();
    }
}
