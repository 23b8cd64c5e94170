package dev.headrace.server.api.records;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.replication.Replicas;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.storage.DiskSpace;
import dev.headrace.storage.LogStore;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.DescribeLogDirsResponseData;
import org.apache.kafka.common.message.DescribeLogDirsResponseData.DescribeLogDirsPartition;
import org.apache.kafka.common.message.DescribeLogDirsResponseData.DescribeLogDirsResult;
import org.apache.kafka.common.message.DescribeLogDirsResponseData.DescribeLogDirsTopic;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** Reports the node's one directory of records, and the size of each replica in it. */
public final class DescribeLogDirsHandler implements Handler<DescribeLogDirsRequestData, DescribeLogDirsResponseData> {
    private static final Api<DescribeLogDirsRequestData> API = Api.of(
            ApiKeys.DESCRIBE_LOG_DIRS,
            DescribeLogDirsRequestData.class,
            1,
            5,
            Permission.onCluster(AclOperation.DESCRIBE));

    private final Replicas replicas;
    private final LogStore store;
    private final Path directory;

    public DescribeLogDirsHandler(Replicas replicas, LogStore store, Path directory) {
        this.replicas = replicas;
        this.store = store;
        this.directory = directory;
    }

    @Override
    public Api<DescribeLogDirsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<DescribeLogDirsResponseData> handle(DescribeLogDirsRequestData request, Call call) {
        var result = new DescribeLogDirsResult()
                .setLogDir(directory.toAbsolutePath().normalize().toString());
        if (store.failure() != null) {
            result.setErrorCode(Errors.KAFKA_STORAGE_ERROR.code());
        } else {
            DiskSpace space = store.space();
            result.setTotalBytes(space.totalBytes()).setUsableBytes(space.usableBytes());
            addReplicas(replicas.image(), wanted(request), result);
        }
        var reply = new DescribeLogDirsResponseData();
        reply.results().add(result);
        return CompletableFuture.completedFuture(reply);
    }

    private static Predicate<PartitionRef> wanted(DescribeLogDirsRequestData request) {
        if (request.topics() == null) {
            return partition -> true;
        }
        Set<PartitionRef> named = new HashSet<>();
        request.topics()
                .forEach(topic ->
                        topic.partitions().forEach(index -> named.add(PartitionRef.named(topic.topic(), index))));
        return named::contains;
    }

    private void addReplicas(ClusterImage image, Predicate<PartitionRef> wanted, DescribeLogDirsResult result) {
        for (Topic topic : image.topics()) {
            var entry = new DescribeLogDirsTopic().setName(topic.name());
            for (int index = 0; index < topic.partitions().size(); index++) {
                Replicas.Status status = replicas.status(topic.partitionId(index));
                if (status != null && wanted.test(PartitionRef.named(topic.name(), index))) {
                    entry.partitions()
                            .add(new DescribeLogDirsPartition()
                                    .setPartitionIndex(index)
                                    .setPartitionSize(status.sizeBytes()));
                }
            }
            if (!entry.partitions().isEmpty()) {
                result.topics().add(entry);
            }
        }
    }
}
