package dev.headrace.cluster.forming;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.Endpoint;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import org.apache.kafka.common.Uuid;

/**
 * What the forming service can use once this node's metadata log is open.
 *
 * @param controllerId gives -1 while none is known
 * @param inTouch whether a controller has lately heard this node
 * @param locate tells the metadata log the Raft address of the member with a directory id
 */
public record Insider(
        Cluster cluster, IntSupplier controllerId, BooleanSupplier inTouch, BiConsumer<Uuid, Endpoint> locate) {}
