//! A PKI directory and the servers that use it.
