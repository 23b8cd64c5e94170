package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.DiscoveryScenarios.apiVersions;
import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.protocol.ApiKeys.API_VERSIONS;
import static org.apache.kafka.common.protocol.ApiKeys.PRODUCE;

import org.apache.kafka.common.protocol.ApiKeys;

/** Versions that neither broker serves. */
final class VersionScenarios {
    private VersionScenarios() {}

    @Scenario(value = API_VERSIONS, newestOnly = true)
    static void newerClient(Script s) {
        s.compareUnserved("too new", apiVersions(), s.version() + 1);
        s.compareUnserved("far too new", apiVersions(), Short.MAX_VALUE);
        s.compareAt(0, "the connection is still usable", DiscoveryScenarios.metadata(Topic.ILLEGAL.name()));
    }

    /** Both advertise these for librdkafka's sake. */
    @Scenario(value = PRODUCE, newestOnly = true)
    static void advertisedOnly(Script s) {
        for (int version = 0; version < PRODUCE.oldestVersion(); version++) {
            s.compareUnserved("version " + version, request(PRODUCE, "acks: 1"), version);
        }
    }

    @Scenario(value = API_VERSIONS, newestOnly = true)
    static void outsideTheRange(Script s) {
        for (ApiKeys api :
                new ApiKeys[] {ApiKeys.FETCH, ApiKeys.METADATA, ApiKeys.CREATE_TOPICS, ApiKeys.INIT_PRODUCER_ID}) {
            s.compareUnserved(api.name + " too old", request(api, ""), api.oldestVersion() - 1);
            s.compareUnserved(api.name + " too new", request(api, ""), api.latestVersion(false) + 1);
        }
    }
}
