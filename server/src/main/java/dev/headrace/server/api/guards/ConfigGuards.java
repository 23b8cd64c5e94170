package dev.headrace.server.api.guards;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.controller.SettingsAdmin;
import dev.headrace.protocol.Refusal;
import dev.headrace.server.api.Check;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResult;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourceType;

/** For the APIs of settings. The declared operation is needed on each topic or group, and for the rest on the cluster. */
public final class ConfigGuards {
    /** What a resource of these APIs is to an ACL, and what changing it is to the audit log. */
    private record Subject(ResourceType type, String name, Deed change) {
        static Subject of(byte type, String name) {
            return switch (ConfigResource.Type.forId(type)) {
                case TOPIC -> new Subject(ResourceType.TOPIC, name, new Deed(SettingsAdmin.ALTER_TOPIC, name, ""));
                case GROUP -> new Subject(ResourceType.GROUP, name, new Deed(SettingsAdmin.ALTER_GROUP, name, ""));
                default ->
                    new Subject(
                            ResourceType.CLUSTER, Resource.CLUSTER_NAME, new Deed(SettingsAdmin.ALTER_CLUSTER, "", ""));
            };
        }

        boolean isAllowed(Check<?, ?> check) {
            return check.rights().allows(check.operation(), type, name);
        }

        Refusal refusal(Check<?, ?> check) {
            return check.rights().refusal(check.operation(), type, name);
        }

        Refusal audited(Check<?, ?> check) {
            return check.audited(change, refusal(check));
        }
    }

    private ConfigGuards() {}

    public static CompletableFuture<DescribeConfigsResponseData> describe(
            DescribeConfigsRequestData request, Check<DescribeConfigsRequestData, DescribeConfigsResponseData> check) {
        List<DescribeConfigsResult> answers = new ArrayList<>();
        for (DescribeConfigsResource resource : Items.takeRefused(
                request.resources(),
                each -> Subject.of(each.resourceType(), each.resourceName()).isAllowed(check))) {
            Refusal refusal =
                    Subject.of(resource.resourceType(), resource.resourceName()).refusal(check);
            answers.add(new DescribeConfigsResult()
                    .setResourceType(resource.resourceType())
                    .setResourceName(resource.resourceName())
                    .setErrorCode(refusal.error().code())
                    .setErrorMessage(refusal.getMessage()));
        }
        return check.proceed(request, reply -> reply.results().addAll(answers));
    }

    public static CompletableFuture<AlterConfigsResponseData> replace(
            AlterConfigsRequestData request, Check<AlterConfigsRequestData, AlterConfigsResponseData> check) {
        List<AlterConfigsResponseData.AlterConfigsResourceResponse> answers = new ArrayList<>();
        for (var resource : Items.takeRefused(
                request.resources(),
                each -> Subject.of(each.resourceType(), each.resourceName()).isAllowed(check))) {
            Refusal refusal =
                    Subject.of(resource.resourceType(), resource.resourceName()).audited(check);
            answers.add(new AlterConfigsResponseData.AlterConfigsResourceResponse()
                    .setResourceType(resource.resourceType())
                    .setResourceName(resource.resourceName())
                    .setErrorCode(refusal.error().code())
                    .setErrorMessage(refusal.getMessage()));
        }
        return check.proceed(request, reply -> reply.setResponses(Items.joined(reply.responses(), answers.stream())));
    }

    public static CompletableFuture<IncrementalAlterConfigsResponseData> edit(
            IncrementalAlterConfigsRequestData request,
            Check<IncrementalAlterConfigsRequestData, IncrementalAlterConfigsResponseData> check) {
        List<IncrementalAlterConfigsResponseData.AlterConfigsResourceResponse> answers = new ArrayList<>();
        for (var resource : Items.takeRefused(
                request.resources(),
                each -> Subject.of(each.resourceType(), each.resourceName()).isAllowed(check))) {
            Refusal refusal =
                    Subject.of(resource.resourceType(), resource.resourceName()).audited(check);
            answers.add(new IncrementalAlterConfigsResponseData.AlterConfigsResourceResponse()
                    .setResourceType(resource.resourceType())
                    .setResourceName(resource.resourceName())
                    .setErrorCode(refusal.error().code())
                    .setErrorMessage(refusal.getMessage()));
        }
        return check.proceed(request, reply -> reply.setResponses(Items.joined(reply.responses(), answers.stream())));
    }
}
