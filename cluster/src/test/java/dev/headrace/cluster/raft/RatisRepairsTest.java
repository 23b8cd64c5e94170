package dev.headrace.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.ratis.grpc.server.GrpcServicesImpl;
import org.junit.jupiter.api.Test;

class RatisRepairsTest {
    /** The compiler cannot see what the repairs use, and most of them run only in tests that the build leaves out. */
    @Test
    void ratisIsTheReleaseThatTheRepairsWereWrittenFor() {
        assertThat(GrpcServicesImpl.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .getPath())
                .as("After upgrading Ratis, run scripts/heavy-tests, drop the repairs that it has made needless, and"
                        + " only then name the new release here")
                .endsWith("-3.3.0.jar");
    }
}
