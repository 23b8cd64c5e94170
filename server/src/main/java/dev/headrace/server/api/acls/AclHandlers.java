package dev.headrace.server.api.acls;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.protocol.frames.MalformedFrame;
import dev.headrace.server.api.Handler;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.resource.ResourcePatternFilter;

/** The handlers of this package. */
public final class AclHandlers {
    private AclHandlers() {}

    /** Filters are tried on the workers. */
    public static List<Handler<?, ?>> all(Supplier<ClusterImage> images, Audit audit, Executor workers) {
        return List.of(
                new CreateAclsHandler(audit),
                new DescribeAclsHandler(images, workers),
                new DeleteAclsHandler(audit, workers));
    }

    static AclBindingFilter filter(ResourcePatternFilter pattern, AccessControlEntryFilter entry) {
        var filter = new AclBindingFilter(pattern, entry);
        if (filter.isUnknown()) {
            throw invalidCode();
        }
        return filter;
    }

    /** Kafka too closes the connection. */
    static MalformedFrame invalidCode() {
        return new MalformedFrame("an ACL or a filter has a type or an operation that is unknown");
    }
}
