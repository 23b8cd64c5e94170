package dev.headrace.server.access;

import dev.headrace.server.http.Word;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * An ACL as JSON has it. The constants are named as Kafka's are.
 *
 * @param principal with its type: {@code User:ada}
 * @param host an address, a network or {@code *}
 */
public record Acl(
        String principal,
        String host,
        Effect effect,
        Operation operation,
        Kind resourceType,
        String resourceName,
        boolean prefixed) {
    /** A denial wins. */
    public enum Effect implements Word {
        ALLOW,
        DENY
    }

    /** What is allowed or denied. */
    public enum Operation implements Word {
        ALL,
        READ,
        WRITE,
        CREATE,
        DELETE,
        ALTER,
        DESCRIBE,
        CLUSTER_ACTION,
        DESCRIBE_CONFIGS,
        ALTER_CONFIGS,
        IDEMPOTENT_WRITE,
        CREATE_TOKENS,
        DESCRIBE_TOKENS,
        TWO_PHASE_COMMIT
    }

    /** On what. */
    public enum Kind implements Word {
        TOPIC,
        GROUP,
        CLUSTER,
        TRANSACTIONAL_ID,
        DELEGATION_TOKEN,
        USER
    }

    static Acl of(AclBinding acl) {
        return new Acl(
                acl.entry().principal(),
                acl.entry().host(),
                Effect.valueOf(acl.entry().permissionType().name()),
                Operation.valueOf(acl.entry().operation().name()),
                Kind.valueOf(acl.pattern().resourceType().name()),
                acl.pattern().name(),
                acl.pattern().patternType() == PatternType.PREFIXED);
    }

    AclBinding asBinding() {
        return new AclBinding(
                new ResourcePattern(
                        ResourceType.valueOf(resourceType.name()),
                        resourceName,
                        prefixed ? PatternType.PREFIXED : PatternType.LITERAL),
                new AccessControlEntry(
                        principal,
                        host,
                        AclOperation.valueOf(operation.name()),
                        AclPermissionType.valueOf(effect.name())));
    }
}
