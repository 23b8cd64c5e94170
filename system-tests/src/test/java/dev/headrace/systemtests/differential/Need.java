package dev.headrace.systemtests.differential;

import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourceType;

/** One right that a call takes, on the resource of this type that it names. */
record Need(AclOperation operation, ResourceType type) {
    static Need topic(AclOperation operation) {
        return new Need(operation, ResourceType.TOPIC);
    }

    static Need group(AclOperation operation) {
        return new Need(operation, ResourceType.GROUP);
    }

    static Need transaction(AclOperation operation) {
        return new Need(operation, ResourceType.TRANSACTIONAL_ID);
    }

    static Need cluster(AclOperation operation) {
        return new Need(operation, ResourceType.CLUSTER);
    }

    Fields acl(String user, String name) {
        return AclScenarios.acl(
                "User:" + user, operation, type, type == ResourceType.CLUSTER ? Resource.CLUSTER_NAME : name);
    }

    /** The name of Kafka's error for its lack. */
    String error() {
        return type + "_AUTHORIZATION_FAILED";
    }
}
