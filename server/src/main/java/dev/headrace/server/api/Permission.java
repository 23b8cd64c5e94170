package dev.headrace.server.api;

import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;

/** The right, in Kafka's ACL model, that a caller needs on each resource that a request names. */
public sealed interface Permission {
    Permission ANYONE = new Anyone();

    static Permission onTopic(AclOperation operation) {
        return new Needs(operation, ResourceType.TOPIC);
    }

    static Permission onGroup(AclOperation operation) {
        return new Needs(operation, ResourceType.GROUP);
    }

    static Permission onCluster(AclOperation operation) {
        return new Needs(operation, ResourceType.CLUSTER);
    }

    /** Open to every caller, also before a login. */
    record Anyone() implements Permission {}

    /** An operation on a type of resource. */
    record Needs(AclOperation operation, ResourceType resource) implements Permission {}
}
