package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Fields.fields;
import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.protocol.ApiKeys.ALTER_USER_SCRAM_CREDENTIALS;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_USER_SCRAM_CREDENTIALS;
import static org.apache.kafka.common.protocol.ApiKeys.SASL_AUTHENTICATE;
import static org.apache.kafka.common.protocol.ApiKeys.SASL_HANDSHAKE;

import java.util.List;
import java.util.stream.Stream;

/** The APIs for users, and SASL where no login is required. */
final class LoginScenarios {
    private LoginScenarios() {}

    private static Fields sha256(String name) {
        return fields("name: ?, mechanism: 1, iterations: 4096, salt: 'salt', saltedPassword: ?", name, new byte[32]);
    }

    private static Fields sha512(String name) {
        return sha256(name).with("mechanism: 2, iterations: 16384, saltedPassword: ?", (Object) new byte[64]);
    }

    private static Request set(Fields... credentials) {
        return request(ALTER_USER_SCRAM_CREDENTIALS, "upsertions: ?", List.of(credentials));
    }

    private static Request delete(String name, int mechanism) {
        return request(ALTER_USER_SCRAM_CREDENTIALS, "deletions: [{name: ?, mechanism: ?}]", name, mechanism);
    }

    private static Request describe(String... names) {
        return request(
                DESCRIBE_USER_SCRAM_CREDENTIALS,
                "users: ?",
                Stream.of(names).map(name -> fields("name: ?", name)).toList());
    }

    /** Kafka replies to a change before its broker has heard of it. */
    private static void awaitCredentials(Script s, String name, int count) {
        s.await(
                describe(name),
                reply -> reply.json().at("/results/0/credentialInfos").size() == count);
    }

    @Scenario({ALTER_USER_SCRAM_CREDENTIALS, DESCRIBE_USER_SCRAM_CREDENTIALS})
    static void credentials(Script s) {
        String ada = s.name("ada");
        String bob = s.name("bob");
        s.compare("nothing", set());
        s.compare("one good and one bad", set(sha512(ada), sha256(bob).with("iterations: 4095")));
        awaitCredentials(s, ada, 1);
        s.compare("described", describe(ada, bob));
        s.compare("described twice", describe(ada, ada));
        s.compare("too many iterations", set(sha256(bob).with("iterations: 16385")));
        s.compare("no name", set(sha256("")));
        s.compare("unknown mechanism", set(sha256(bob).with("mechanism: 3")));
        s.compare("one credential twice", set(sha256(bob), sha256(bob)));
        s.compare("set and deleted", delete(ada, 2).with("upsertions: ?", List.of(sha512(ada))));
        s.compare("deleting the other mechanism", delete(ada, 1));
        s.compare("deleting an unknown mechanism", delete(ada, 0));
        s.compare("deleting an unknown user", delete(bob, 1));
        s.compare("deleted", delete(ada, 2));
        awaitCredentials(s, ada, 0);
        s.compare("described after the deletion", describe(ada));
        s.compare("both mechanisms", set(sha256(bob), sha512(bob)));
        s.compare("unusable salt", set(sha256(ada).with("salt: ''")));
        s.compare("unusable password", set(sha256(ada).with("saltedPassword: 'short'")));
        s.compare("unusable name", set(sha256("ANONYMOUS")));
    }

    @Scenario({SASL_AUTHENTICATE, SASL_HANDSHAKE})
    static void withoutSasl(Script s) {
        Request handshake = request(SASL_HANDSHAKE, "mechanism: 'PLAIN'");
        s.prepare(set(sha256(s.name("ada"))));
        s.compare("a handshake after other requests", handshake);
        s.compare("a message with no handshake", request(SASL_AUTHENTICATE, "authBytes: 'hello'"));
        s.compare("the connection serves on", describe(s.name("bob")));
        s.start(handshake).compare("on a new connection");
    }
}
