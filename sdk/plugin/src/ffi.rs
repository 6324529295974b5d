//! Both sides of the C ABI.
