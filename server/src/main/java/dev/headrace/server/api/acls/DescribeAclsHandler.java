package dev.headrace.server.api.acls;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.acl.AclAdmin;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.message.DescribeAclsRequestData;
import org.apache.kafka.common.message.DescribeAclsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.DescribeAclsResponse;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;

/** DescribeAcls. */
record DescribeAclsHandler(Supplier<ClusterImage> images, Executor workers)
        implements Handler<DescribeAclsRequestData, DescribeAclsResponseData> {
    @Override
    public Api<DescribeAclsRequestData> api() {
        return Api.of(
                ApiKeys.DESCRIBE_ACLS,
                DescribeAclsRequestData.class,
                1,
                3,
                Permission.onCluster(AclOperation.DESCRIBE));
    }

    @Override
    public CompletableFuture<DescribeAclsResponseData> handle(DescribeAclsRequestData request, Call call) {
        AclBindingFilter filter = AclHandlers.filter(
                new ResourcePatternFilter(
                        ResourceType.fromCode(request.resourceTypeFilter()),
                        request.resourceNameFilter(),
                        PatternType.fromCode(request.patternTypeFilter())),
                new AccessControlEntryFilter(
                        request.principalFilter(),
                        request.hostFilter(),
                        AclOperation.fromCode(request.operation()),
                        AclPermissionType.fromCode(request.permissionType())));
        ClusterImage image = images.get();
        if (!image.logins().required()) {
            return CompletableFuture.completedFuture(new DescribeAclsResponseData()
                    .setErrorCode(AclAdmin.DISABLED.error().code())
                    .setErrorMessage(AclAdmin.DISABLED.message()));
        }
        return CompletableFuture.supplyAsync(
                () -> new DescribeAclsResponseData()
                        .setResources(DescribeAclsResponse.aclsResources(
                                image.acls().matching(filter).toList())),
                workers);
    }
}
