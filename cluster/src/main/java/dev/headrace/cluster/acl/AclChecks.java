package dev.headrace.cluster.acl;

import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.regex.Pattern;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.KafkaPrincipal;

/** Which ACLs may be stored. One that could never match is refused, since a denial would deny nothing. */
public final class AclChecks {
    static final int MAX_TEXT_CHARS = 1_024;

    private static final Pattern TOPIC_CHARACTERS = Pattern.compile("[a-zA-Z0-9._-]+");

    private AclChecks() {}

    /** Throws a {@link Refusal} that names the first mistake. */
    public static void check(AclBinding acl) {
        ResourcePattern pattern = acl.pattern();
        String principal = acl.entry().principal();
        String host = acl.entry().host();
        require(!acl.isUnknown(), "The ACL has a type or an operation that this node does not know");
        require(
                pattern.patternType() == PatternType.LITERAL || pattern.patternType() == PatternType.PREFIXED,
                "An ACL's pattern is literal or prefixed");
        require(!pattern.name().isEmpty(), "The resource has no name; give one, or * for all");
        require(
                pattern.resourceType() != ResourceType.CLUSTER || pattern.name().equals(Resource.CLUSTER_NAME),
                "The cluster's name in an ACL is always " + Resource.CLUSTER_NAME);
        require(
                Math.max(pattern.name().length(), Math.max(principal.length(), host.length())) <= MAX_TEXT_CHARS,
                "A name, a principal or a host in an ACL has at most " + MAX_TEXT_CHARS + " characters");
        require(
                principal.startsWith(KafkaPrincipal.USER_TYPE + ":"),
                "The principal " + Text.quote(principal) + " would match nobody; write it like User:ada, or "
                        + Rights.EVERY_USER + " for all");
        require(
                pattern.resourceType() != ResourceType.TOPIC || couldMatchTopic(pattern),
                Text.quote(pattern.name()) + " would match no topic, since their names have only ASCII letters, digits,"
                        + " '.', '_' and '-'. For several, use a prefixed ACL with no *, or * alone for all");
        require(
                Hosts.parse(host) != null,
                "The host " + Text.quote(host) + " is no address; give one such as 10.0.0.7, a network such as"
                        + " 10.0.0.0/24, or " + Hosts.WILDCARD + " for all");
    }

    private static boolean couldMatchTopic(ResourcePattern pattern) {
        return TOPIC_CHARACTERS.matcher(pattern.name()).matches()
                || (pattern.patternType() == PatternType.LITERAL
                        && pattern.name().equals(ResourcePattern.WILDCARD_RESOURCE));
    }

    private static void require(boolean met, String otherwise) {
        if (!met) {
            throw new Refusal(Errors.INVALID_REQUEST, otherwise);
        }
    }
}
