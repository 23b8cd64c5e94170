package dev.headrace.systemtests.harness;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.junit.jupiter.api.Test;

class HarnessTest {
    @Test
    void kafkaAnswersPipelinedRequestsAndLeavesNothingBehind() {
        var kafka = KafkaBroker.start();
        try (kafka;
                var client = new WireClient(kafka)) {
            var versions = client.send(new ApiVersionsRequestData(), 0);
            var metadata = client.send(new MetadataRequestData(), 12);

            assertThat(((ApiVersionsResponseData) client.receive(versions)).apiKeys())
                    .isNotEmpty();
            assertThat(((MetadataResponseData) client.receive(metadata)).clusterId())
                    .isNotEmpty();

            client.sendRaw(new byte[] {-1, -1, -1, -1});
            assertThat(client.awaitClosed()).isTrue();
        }

        assertThat(kafka.isRunning()).isFalse();
        assertThat(kafka.dataDirectory()).doesNotExist();
    }
}
