package dev.headrace.server.api;

import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.CLUSTER_ACTION;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.IDEMPOTENT_WRITE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import dev.headrace.cluster.acl.Rights;
import java.util.Set;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourceType;

/** What a caller may do, as the bit field that replies carry. */
public final class AuthorizedOperations {
    private static final Set<AclOperation> OF_TOPICS =
            Set.of(READ, WRITE, CREATE, DELETE, ALTER, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS);
    private static final Set<AclOperation> OF_GROUPS = Set.of(READ, DELETE, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS);
    private static final Set<AclOperation> OF_THE_CLUSTER =
            Set.of(CREATE, ALTER, DESCRIBE, CLUSTER_ACTION, DESCRIBE_CONFIGS, ALTER_CONFIGS, IDEMPOTENT_WRITE);

    public static final int ALL_ON_GROUP = onGroup(Rights.UNLIMITED, "");

    private AuthorizedOperations() {}

    public static int onTopic(Rights rights, String name) {
        return rights.bitsOf(OF_TOPICS, ResourceType.TOPIC, name);
    }

    public static int onGroup(Rights rights, String groupId) {
        return rights.bitsOf(OF_GROUPS, ResourceType.GROUP, groupId);
    }

    /** As in Kafka, it takes the right to describe the cluster to be told of any. */
    public static int onCluster(Rights rights) {
        return rights.onCluster(DESCRIBE)
                ? rights.bitsOf(OF_THE_CLUSTER, ResourceType.CLUSTER, Resource.CLUSTER_NAME)
                : 0;
    }
}
