package dev.headrace.server.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.server.TestNode;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplyErrorsTest {
    @Test
    void everyApiThatIsServedHasItsErrorsCounted(@TempDir Path directory) throws Exception {
        var errors = new ReplyErrors();
        try (var node = TestNode.start(directory)) {
            assertThat(apiVersions(node).apiKeys()).isNotEmpty().allSatisfy(served -> {
                ApiKeys api = ApiKeys.forId(served.apiKey());
                assertThat(errors.count(api, api.messageType.newResponse(), served.maxVersion()))
                        .as("%s is known to ReplyErrors", api)
                        .isTrue();
            });
        }
        assertThat(errors.counts()).isEmpty();
    }

    private static ApiVersionsResponseData apiVersions(TestNode node) throws Exception {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), node.port())) {
            var out = new DataOutputStream(socket.getOutputStream());
            out.writeInt(10);
            out.writeShort(ApiKeys.API_VERSIONS.id);
            // Version 0, correlation id 0 and an empty client id.
            out.write(new byte[8]);
            var in = new DataInputStream(socket.getInputStream());
            var reply = ByteBuffer.wrap(in.readNBytes(in.readInt())).position(Integer.BYTES);
            return new ApiVersionsResponseData(new ByteBufferAccessor(reply), (short) 0);
        }
    }
}
