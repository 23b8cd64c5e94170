package dev.headrace.coordinator.group;

import dev.headrace.coordinator.records.ClientIdentity;

/** The member that may read a partition. */
public record Holder(String memberId, ClientIdentity client) {}
