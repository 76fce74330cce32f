//! Work items in real repositories.

mod approval;
mod by_hand;
mod docs;
mod escapes;
mod exposure;
mod hooks;
mod init;
mod journal;
mod landing;
mod mcp;
mod paths;
pub mod project;
mod running;
mod setbacks;
mod sharing_a_tree;
mod through_the_api;
