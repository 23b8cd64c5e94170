package dev.headrace.systemtests.differential;

import org.apache.kafka.common.protocol.ApiKeys;

/** One field of one reply on which the brokers disagree. The step is {@code Family.scenario: label}. */
record Difference(String step, ApiKeys api, int version, String path, String kafka, String headrace) {}
