package dev.headrace.server.network;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Requests;
import dev.headrace.server.token.SampleTokens;
import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ClientFinalMessage;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ClientFirstMessage;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ServerFirstMessage;
import org.apache.kafka.common.utils.Utils;

/**
 * Sends a fuzzer's SASL messages, one a line, and checks that only a right secret lets the client in. What no fuzzer
 * could guess is filled in: {@code $N} is the server's nonce, {@code $P} the right proof, {@code $W} that of a wrong
 * password, and {@code $T} a good token.
 */
final class LoginScript {
    static final List<String> MECHANISMS = List.of("SCRAM-SHA-256", "SCRAM-SHA-512", "PLAIN", "OAUTHBEARER");

    private static final int MAX_MESSAGES = 4;

    private final FuzzedPort port;
    private final String mechanism;
    private final boolean bare;
    private final String token;
    private String nonce = "";
    private String proof = "";
    private String wrongProof = "";

    LoginScript(FuzzedPort port, String mechanism, boolean bare, String token) {
        this.port = port;
        this.mechanism = mechanism;
        this.bare = bare;
        this.token = token;
    }

    static String sample(String mechanism) {
        return switch (mechanism) {
            case "PLAIN" -> "\0" + SampleTokens.USER + "\0" + SampleTokens.PASSWORD;
            case "OAUTHBEARER" -> "n,a=" + SampleTokens.USER + ",\1auth=Bearer $T\1key=value\1\1";
            default -> "n,a=" + SampleTokens.USER + ",n=" + SampleTokens.USER + ",r=abc,key=value\nc=biws,r=$N,p=$P";
        };
    }

    void play(String script) throws GeneralSecurityException {
        call(new SaslHandshakeRequestData().setMechanism(mechanism), bare ? 0 : 1);
        boolean showedSecret = false;
        for (String line : script.lines().limit(MAX_MESSAGES).toList()) {
            showedSecret |= switch (mechanism) {
                case "PLAIN" -> line.equals(sample(mechanism)) || line.equals(SampleTokens.USER + sample(mechanism));
                case "OAUTHBEARER" -> line.contains("$T");
                default -> line.contains("$P") && line.contains("$N");
            };
            byte[] message = line.replace("$N", nonce)
                    .replace("$P", proof)
                    .replace("$W", wrongProof)
                    .replace("$T", token)
                    .getBytes(ISO_8859_1);
            byte[] answer = say(message);
            if (nonce.isEmpty() && answer.length > 0 && ScramMechanism.isScram(mechanism)) {
                prove(message, answer);
            }
        }
        call(new MetadataRequestData(), 12);
        assertThat(port.served).allMatch(served -> served.user().equals(SampleTokens.USER));
        assertThat(port.served.isEmpty() || showedSecret)
                .as("refused without the secret")
                .isTrue();
        assertThat(!port.served.isEmpty() || !script.equals(sample(mechanism)))
                .as("the sample gets in")
                .isTrue();
    }

    private byte[] say(byte[] message) {
        if (bare) {
            ByteBuffer reply = port.send(ByteBuffer.allocate(Integer.BYTES + message.length)
                    .putInt(message.length)
                    .put(message)
                    .array());
            return reply.hasRemaining() ? Utils.toArray(reply.position(Integer.BYTES)) : new byte[0];
        }
        ByteBuffer reply = call(new SaslAuthenticateRequestData().setAuthBytes(message), 1);
        if (!reply.hasRemaining()) {
            return new byte[0];
        }
        var answer = new SaslAuthenticateResponseData(new ByteBufferAccessor(reply.position(8)), (short) 1);
        assertThat(String.valueOf(answer.errorMessage())).doesNotContain(SampleTokens.PASSWORD, token);
        return answer.authBytes();
    }

    private ByteBuffer call(ApiMessage request, int version) {
        return port.send(ByteBufUtil.getBytes(Requests.frame(request, version, 1)));
    }

    private void prove(byte[] hello, byte[] answer) throws GeneralSecurityException {
        ClientFirstMessage first;
        ServerFirstMessage challenge;
        try {
            first = new ClientFirstMessage(hello);
            challenge = new ServerFirstMessage(answer);
        } catch (SaslException e) {
            throw new AssertionError("The challenge is not one that a client can read", e);
        }
        var scram = new ScramFormatter(ScramMechanism.forMechanismName(mechanism));
        // Any other name has a decoy, whose many iterations would only slow the fuzzer.
        byte[] salted = scram.saltedPassword(SampleTokens.PASSWORD, challenge.salt(), 1);
        nonce = challenge.nonce();
        var last = new ClientFinalMessage("n,,".getBytes(UTF_8), nonce);
        proof = Base64.getEncoder().encodeToString(scram.clientProof(salted, first, challenge, last));
        salted[0]++;
        wrongProof = Base64.getEncoder().encodeToString(scram.clientProof(salted, first, challenge, last));
    }
}
