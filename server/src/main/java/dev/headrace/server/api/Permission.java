package dev.headrace.server.api;

import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;

/** The right, in Kafka's ACL model, that a caller needs on each resource that a request names. */
public sealed interface Permission {
    Permission ANYONE = new Anyone();
    Permission LOGGED_IN = new LoggedIn();

    static Permission onTopic(AclOperation operation) {
        return new Needs(operation, ResourceType.TOPIC);
    }

    static Permission onGroup(AclOperation operation) {
        return new Needs(operation, ResourceType.GROUP);
    }

    static Permission onTransactionalId(AclOperation operation) {
        return new Needs(operation, ResourceType.TRANSACTIONAL_ID);
    }

    static Permission onCluster(AclOperation operation) {
        return new Needs(operation, ResourceType.CLUSTER);
    }

    /** For a route whose path names no resource. It asks its request for the caller's rights, and goes by them. */
    static Permission onEach(AclOperation operation, ResourceType resource) {
        return new OnEach(new Needs(operation, resource));
    }

    /** Whether it is a right to administer, so that whatever needs it must keep the audit log. */
    static boolean administers(Permission permission) {
        return (permission instanceof OnEach each ? each.needs() : permission) instanceof Needs needs
                && switch (needs.operation()) {
                    case CREATE, DELETE, ALTER, ALTER_CONFIGS, CLUSTER_ACTION, CREATE_TOKENS, ALL -> true;
                    default -> false;
                };
    }

    /** Open to every caller, also before a login. */
    record Anyone() implements Permission {}

    /** For what tells a caller only of itself, or how to reach the cluster. */
    record LoggedIn() implements Permission {}

    /** An operation on a type of resource. */
    record Needs(AclOperation operation, ResourceType resource) implements Permission {}

    /** The same, on whichever resources a route lists or its body names. */
    record OnEach(Needs needs) implements Permission {}
}
