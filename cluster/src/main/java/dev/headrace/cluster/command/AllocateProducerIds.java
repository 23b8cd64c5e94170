package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;

/** Reserves a block of producer ids, and replies with its first. A repeat only leaves a block unused. */
public record AllocateProducerIds(int count) implements Command<Long> {
    @Override
    public Applied<Long> applyTo(ClusterImage image) {
        long first = image.nextProducerId();
        return new Applied<>(image.withNextProducerId(first + count), first);
    }
}
