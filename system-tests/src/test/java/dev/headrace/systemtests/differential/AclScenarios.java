package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Fields.fields;
import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.protocol.ApiKeys.CREATE_ACLS;
import static org.apache.kafka.common.protocol.ApiKeys.DELETE_ACLS;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_ACLS;

import java.util.List;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;

/** The ACL APIs of a broker that asks for no login. {@link PermissionsDifferentialTest} has those of one that does. */
final class AclScenarios {
    private AclScenarios() {}

    /** It allows, from any host. */
    static Fields acl(String principal, AclOperation operation, ResourceType type, String name) {
        return fields(
                "principal: ?, operation: ?, resourceType: ?, resourceName: ?, host: '*', permissionType: 3,"
                        + " resourcePatternType: 3",
                principal,
                operation.code(),
                type.code(),
                name);
    }

    static Fields filter(String principal) {
        return fields(
                "principalFilter: ?, resourceTypeFilter: 1, resourceNameFilter: null, patternTypeFilter: 1,"
                        + " hostFilter: null, operation: 1, permissionType: 1",
                principal);
    }

    static Request create(Fields... acls) {
        return request(CREATE_ACLS, "creations: ?", List.of(acls));
    }

    static Request describe(Fields filter) {
        return new Request(DESCRIBE_ACLS, filter);
    }

    static Request delete(Fields... filters) {
        return request(DELETE_ACLS, "filters: ?", List.of(filters));
    }

    @Scenario({CREATE_ACLS, DESCRIBE_ACLS, DELETE_ACLS})
    static void withoutLogins(Script s) {
        s.compare("create", create(acl("User:ada", AclOperation.READ, ResourceType.TOPIC, "t")));
        s.compare("describe", describe(filter("User:ada")));
        s.compare("delete", delete(filter("User:ada")));
    }
}
