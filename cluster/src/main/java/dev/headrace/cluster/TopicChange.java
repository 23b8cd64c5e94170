package dev.headrace.cluster;

import org.jspecify.annotations.Nullable;

/** A topic id that was created (no before), deleted (no after) or changed between two images. */
public record TopicChange(@Nullable Topic before, @Nullable Topic after) {}
