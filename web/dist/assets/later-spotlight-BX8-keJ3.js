import{bb as o}from"./index-BCC5wbO0.js";const t=o(null);export{t as s};
